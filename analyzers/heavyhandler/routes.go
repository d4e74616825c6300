package heavyhandler

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler/internal/fix"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// slowAnalyzer finds a package's slow handlers. It is a step of its own because it has facts.
var slowAnalyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetslowhandlers",
	Doc:       "find the handlers that are slow, or that an importer can make slow",
	Requires:  []*analysis.Analyzer{callback.Analyzer, blocking.Analyzer},
	FactTypes: []analysis.Fact{new(demands), new(relayed)},
}, findSlow)

func slowOf(pass *analysis.Pass) *slow { return pass.ResultOf[slowAnalyzer].(*slow) }

// slow is what a package's handlers wait for.
type slow struct {
	routes   []fix.Route
	supplies []supply
	// exported are the chains of the demands on importers.
	exported []chain.Chain
}

func findSlow(pass *analysis.Pass, pkg *ir.Package) *slow {
	callbacks, model := callback.Of(pass), blocking.Of(pass)
	found, inputs := new(slow), newInputs(pass, pkg)
	relay, single := &relay{pass: pass, pkg: pkg.Package, callbacks: callbacks}, newSingles(pkg.Package)
	seen, forTests := map[*callgraph.Func]bool{}, !pkg.Settings.Strict["heavyhandler"] && servesTests(pass)
	for _, c := range callbacks.Callbacks {
		if !c.Kind.IsHandler() || seen[c.Func] || forTests {
			continue
		}
		var sites []blocking.Site
		if c.Func == nil {
			at := c.Site.Node()
			sites = []blocking.Site{{Node: at, Summary: blocking.Summary{Works: model.Imported(c.Imported, c.Returned, at)}}}
		} else {
			seen[c.Func] = true
			c.Func.Do(func() { sites = sitesOf(pass, c.Func) })
		}
		if len(sites) == 0 || relay.relays(c) || single.feeds(c) {
			continue
		}
		for _, site := range sites {
			for _, w := range reported(site.Works) {
				found.routes = append(found.routes, fix.Route{Handler: c, Site: site, Work: w})
			}
			inputs.demand(foreignHandler(c, pkg.Types), site.Uses)
		}
	}
	relay.export()
	found.supplies = inputs.supplies()
	found.exported = inputs.export()
	return found
}

// servesTests reports whether the package is a helper of tests, whose handlers
// record what happens and hold no controller up.
func servesTests(pass *analysis.Pass) bool {
	return kube.IsAside(pass.Pkg.Path()) && slices.ContainsFunc(pass.Files, func(file *ast.File) bool {
		return !strings.HasSuffix(pass.Fset.File(file.FileStart).Name(), "_test.go") && slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
			return kube.IsTestFramework(strings.Trim(spec.Path.Value, `"`))
		})
	})
}

// sitesOf returns the places to report in a handler. It leaves out the calls of
// functions that are handlers themselves, and enters literals that are called on the spot.
func sitesOf(pass *analysis.Pass, f *callgraph.Func) (sites []blocking.Site) {
	for _, site := range blocking.Of(pass).Sites(f) {
		switch {
		case callback.Of(pass).Forwards(site.Call), len(sites) > 0 && pacesLoop(site, sites[len(sites)-1]):
		case site.Call != nil && isLiteral(site.Call.Expr.Fun):
			sites = append(sites, sitesOf(pass, site.Call.Only())...)
		default:
			sites = append(sites, site)
		}
	}
	return sites
}

// pacesLoop reports whether a site is only the pause between the rounds of a
// loop, whose work is reported at the site before.
func pacesLoop(site, before blocking.Site) bool {
	if site.Call == nil || kube.Lookup(site.Call.Callee).Clock != kube.Pauses || len(before.Works) == 0 {
		return false
	}
	for loop := range site.Call.Cursor.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return loop.Node().Pos() < before.Node.Pos()
	}
	return false
}

func isLiteral(e ast.Expr) bool {
	_, ok := ast.Unparen(e).(*ast.FuncLit)
	return ok
}

// reported returns the one work that stands for all that lie behind a call,
// since it is the call that must go. Those that a comment excuses come along,
// so that the comment is seen to be in use.
func reported(works []blocking.Work) (list []blocking.Work) {
	var worst *blocking.Work
	for _, w := range works {
		if w.IsExcused() {
			list = append(list, w)
		} else if worst == nil || w.Kind.Blocks() && !worst.Kind.Blocks() {
			worst = &w
		}
	}
	if worst != nil {
		list = append(list, *worst)
	}
	return list
}

// standsFor returns a reported work, and one for each further cause behind its
// call. Each is a route, so that a baseline hides no work that is added later.
func standsFor(first blocking.Work, all []blocking.Work) []blocking.Work {
	works := []blocking.Work{first}
	for _, w := range all {
		if !first.IsExcused() && !w.IsExcused() && !slices.ContainsFunc(works, func(old blocking.Work) bool { return cause(old) == cause(w) }) {
			works = append(works, w)
		}
	}
	return works
}

// harmOf tells a work from those that are reported apart from it.
func harmOf(w blocking.Work) string { return fmt.Sprint(w.Chain[len(w.Chain)-1].Place, w.Comment) }

// bugsOf joins the routes that end in the same slow call, and leave the package
// by the same function. A bug is reported on its first route.
func bugsOf(pass *analysis.Pass, routes []fix.Route) (bugs [][]fix.Route) {
	own := map[string]bool{}
	for _, file := range pass.Files {
		own[chain.PlaceOf(pass.Fset, file.Name).File] = true
	}
	type key struct{ exit, harm string }
	index := map[key]int{}
	for _, r := range routes {
		k := key{harm: harmOf(r.Work)}
		for _, step := range r.Chain {
			if own[step.File] {
				k.exit = step.Name
			}
		}
		if _, ok := index[k]; !ok {
			index[k], bugs = len(bugs), append(bugs, nil)
		}
		bugs[index[k]] = append(bugs[index[k]], r)
	}
	for _, b := range bugs {
		// A handler that forwards to another has the longer chain.
		slices.SortStableFunc(b, func(x, y fix.Route) int {
			a, b := x.Chain[0], y.Chain[0]
			return cmp.Or(len(x.Chain)-len(y.Chain), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
		})
	}
	return bugs
}
