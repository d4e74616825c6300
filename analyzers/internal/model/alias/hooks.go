package alias

import (
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A hook is an interface method or a func field that only importers fill:
//
//	for _, plugin := range f.plugins { plugin.Filter(pod) }
//
// Where every call of one passes a cached object, what they put there is given it like a handler.
type hook = types.Object

// A feed says that an argument of a hook is a cached object, from Read.
type feed struct {
	// Operand is that of a constructor which takes the hook, or -1.
	Operand  int
	Argument int
	Read     chain.Chain
}

// fed is the fact on a hook, or on its constructor.
type fed struct{ Feeds []feed }

func (*fed) AFact()           {}
func (f *fed) String() string { return fmt.Sprint("fed ", f.Feeds) }

// feedsHook reports whether a call gives an object to a hook.
func (r *run) feedsHook(c *ir.Call) bool {
	if c.Site == nil || c.Via != nil || len(c.List) > 0 || c.Callee == nil || c.Callee.Pkg() != r.pkg.Types {
		return false
	}
	v, variable := c.Callee.(*types.Var)
	return (!variable || v.IsField()) && slices.ContainsFunc(c.Args, func(arg ir.Value) bool { return kube.IsObject(arg.Type()) })
}

// leaveHook puts the call of a hook in the summary. Site is its number.
func (r *run) leaveHook(site int, args []argument) {
	c := call{Operand: -1, Hook: site}
	for _, arg := range args {
		if arg.source != nil && !kube.IsObject(arg.source.Type()) {
			arg.value = nil
		}
		c.Args = append(c.Args, r.shapeOf(arg.value))
	}
	r.outcome().calls = append(r.outcome().calls, c)
}

// isOpen reports whether it takes a function's callers to say what it gives to a hook.
func (c call) isOpen() bool {
	return slices.ContainsFunc(c.Args, func(s shape) bool { return s.has(operand) })
}

// withoutHooks returns e for importers, to whom the numbers of calls mean nothing.
func (e effects) withoutHooks() effects {
	e.Calls = slices.DeleteFunc(slices.Clone(e.Calls), func(c call) bool { return c.Hook != 0 })
	if len(e.Calls) == 0 {
		e.Calls = nil
	}
	return e
}

// exportFeeds tells importers which arguments of the package's hooks are always cached objects.
func (a *analyzer) exportFeeds(pass *analysis.Pass) {
	var hooks dataflow.Numbering[hook]
	calls, reached := map[hook][]call{}, map[int]bool{}
	for _, f := range a.pkg.Funcs {
		for _, c := range a.found[f].hooks {
			h := a.hookCalls.Key(c.Hook).Callee
			calls[h] = append(calls[h], c)
			reached[c.Hook] = reached[c.Hook] || slices.ContainsFunc(c.Args, shape.isCachedObject)
			hooks.Of(h)
		}
	}
	for site := range a.hookCalls.All() {
		if !reached[a.hookCalls.Of(site)] {
			delete(calls, site.Callee)
		}
	}
	facts := map[types.Object][]feed{}
	for h := range hooks.All() {
		for _, f := range feedsOf(calls[h]) {
			for obj, operand := range a.entrances(h) {
				f.Operand = operand
				facts[obj] = append(facts[obj], f)
			}
		}
	}
	for obj, feeds := range facts {
		pass.ExportObjectFact(obj, &fed{feeds})
	}
}

// entrances returns the ways by which importers fill a hook: itself, with -1, and constructors, with their operands.
func (a *analyzer) entrances(h hook) map[types.Object]int {
	ways := map[types.Object]int{}
	if h.Exported() {
		ways[h] = -1
	}
	if field, ok := h.(*types.Var); ok {
		for _, input := range a.pkg.OriginsIn(field).Inputs {
			if constructor := a.pkg.Owner(input); constructor != nil {
				ways[constructor.Obj] = slices.Index(constructor.Operands, input)
			}
		}
	}
	return ways
}

// feedsOf returns the arguments for which all the calls of a hook give a whole cached object.
func feedsOf(calls []call) (feeds []feed) {
	for i := 0; len(calls) > 0 && i < len(calls[0].Args); i++ {
		// Where the argument is an operand, the callers have the same call with theirs.
		decided := slices.DeleteFunc(slices.Clone(calls), func(c call) bool { return c.Args[i].has(operand) })
		if len(decided) > 0 && !slices.ContainsFunc(decided, func(c call) bool { return !c.Args[i].isCachedObject() }) {
			feeds = append(feeds, feed{-1, i, decided[0].Args[i][0].From[0].Read})
		}
	}
	return feeds
}

// giveFeeds makes origins of the objects that other packages give to the functions which this one puts in their hooks.
func (a *analyzer) giveFeeds(pass *analysis.Pass) {
	for _, fact := range pass.AllObjectFacts() {
		hooked, ok := fact.Fact.(*fed)
		if !ok {
			continue
		}
		for _, f := range hooked.Feeds {
			for _, t := range a.fillers(fact.Object, f.Operand) {
				if t.Func == nil || t.Func.Test {
					continue
				}
				operands := t.Func.Operands
				if t.Bound {
					operands = operands[1:]
				}
				if f.Argument >= len(operands) { // it has come out of an interface
					continue
				}
				if param := operands[f.Argument]; !slices.ContainsFunc(a.given[t.Func], func(o *Origin) bool { return o.Param == param }) {
					origin := &Origin{At: t.Func.Cursor.Node(), Read: f.Read, Param: param, Hook: fact.Object}
					a.given[t.Func] = append(a.given[t.Func], origin)
				}
			}
		}
	}
}

// fillers returns what the package puts in a hook, or gives to an operand of its constructor.
func (a *analyzer) fillers(obj types.Object, operand int) (targets []callgraph.Target) {
	if operand < 0 {
		return a.pkg.Wiring(obj).List
	}
	for _, f := range a.pkg.Funcs {
		for _, c := range f.Calls {
			if c.Callee == obj && !f.Test {
				targets = append(targets, a.pkg.Resolve(c.Operands(callgraph.Target{Bound: c.Receiver() != nil})[operand]).List...)
			}
		}
	}
	return targets
}
