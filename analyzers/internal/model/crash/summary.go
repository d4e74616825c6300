package crash

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// A Summary lists the ways in which a call of a function can crash.
type Summary struct{ Hazards []Hazard }

// A Hazard is a need, with the sites that crash if it is met.
type Hazard struct {
	Need
	// Sites are those that count as the caller's: all, in another package.
	Sites []Site
	// node leads to the others.
	node *node
}

// effect is the same for two hazards that differ only in their paths and routes.
func (h Hazard) effect() string {
	h.Flow.Path = ""
	text := fmt.Append(nil, h.Need)
	for _, site := range h.Sites {
		text = fmt.Append(text, site.Origin, site.harm())
	}
	if h.node != nil {
		for _, l := range h.node.links {
			text = fmt.Appendf(text, "%p %t", l.to, l.goroutine)
		}
	}
	return string(text)
}

// A Need is what it takes for a call to crash.
type Need struct {
	// Flow is from an operand, or from the cluster. It is zero if the function always crashes.
	Flow taint.Flow
	// Fatal says that no caller can recover: it is an exit, or in another goroutine.
	Fatal bool
}

// A node is the need of one function, or a leaf.
type node struct {
	in    *callgraph.Func
	links []link
	// crash is set for a leaf. It has a cause once it is reported.
	crash *Crash
}

// A link leads to a leaf of the same function, or through a call to a node of the callee.
type link struct {
	to        *node
	call      chain.Step
	goroutine bool
}

// through returns the steps of l.
func (l link) through() chain.Chain {
	if l.to.crash != nil {
		return nil
	}
	return chain.Chain{l.call}
}

// addSite adds a site to a list, unless the list has another way to it.
func addSite(sites []Site, site Site) []Site {
	if slices.ContainsFunc(sites, func(s Site) bool { return s.Origin == site.Origin && s.harm() == site.harm() }) {
		return sites
	}
	return append(slices.Clip(sites), site)
}

func (s Site) harm() chain.Place { return s.Chain[len(s.Chain)-1].Place }

// merge gives an interface method, field or variable the hazards of all its targets.
func (x *finder) merge(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (Summary, bool)) (merged Summary) {
	for _, target := range targets.List {
		s, _ := of(target)
		for _, h := range s.Hazards {
			if operands := taint.Operands(obj, target); operands != nil && h.Flow.From != taint.Cluster {
				flows := h.Flow.Across(operands, false).Own()
				if len(flows) == 0 {
					continue
				}
				h.Flow = flows[0]
			}
			if h.Flow != (taint.Flow{}) { // a stub is no Fatal
				merged.Hazards = append(merged.Hazards, h)
			}
		}
	}
	return merged
}

// exported returns s with each site listed that is not reported here, and tells found of its leaf.
func (x *finder) exported(s Summary, found func(leaf *node)) (public Summary) {
	for _, h := range s.Hazards {
		// A library that takes any unstructured object knows better than we do which kinds it is given.
		if !x.pkg.Settings.Strict["datapanic"] && h.Flow.Kinds != 0 {
			if h.Flow.Kinds &^= taint.Foreign; h.Flow.Kinds == 0 {
				continue
			}
		}
		sites := slices.Clip(h.Sites)
		x.walk(h.node, nil, map[*node]bool{}, func(leaf *node, route route) {
			if !x.reported[leaf.crash.At] {
				site := leaf.crash.Site
				if site.Origin = cmp.Or(site.Origin, site.Chain[0].Place); kube.Lookup(h.node.in.Obj).Must && h.Flow.From != taint.Cluster {
					site.Origin = chain.Place{}
				}
				site.Chain, site.StartUp = route.steps.Then(site.Chain), site.StartUp || route.startUp
				sites = append(sites, site)
				found(leaf)
			}
		})
		for _, site := range h.Sites {
			found(&node{crash: &Crash{Site: site}})
		}
		if len(sites) > 0 {
			public.Hazards = append(public.Hazards, Hazard{Need: h.Need, Sites: sites})
		}
	}
	return public
}

// A route is a way down the links.
type route struct {
	steps              chain.Chain
	goroutine, startUp bool
}

// walk visits the leaves below n, which may be nil, each by a shortest route.
// It leaves out the nodes that are seen already.
func (x *finder) walk(n *node, steps chain.Chain, seen map[*node]bool, visit func(leaf *node, by route)) {
	type item struct {
		*node
		route
	}
	for work := []item{{n, route{steps: steps}}}; len(work) > 0; work = work[1:] {
		at := work[0]
		if at.node == nil || seen[at.node] {
			continue
		}
		seen[at.node] = true
		at.startUp = at.startUp || x.wires(at.in)
		if at.crash != nil {
			visit(at.node, at.route)
		}
		for _, l := range at.links {
			if !seen[l.to] {
				work = append(work, item{l.to, route{at.steps.Then(l.through()), at.goroutine || l.goroutine, at.startUp}})
			}
		}
	}
}
