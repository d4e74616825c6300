package alias

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	handlers "github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides the [Result] for a package; see [Of].
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetalias",
	Doc:       "find what shares memory with an informer's cache, for ctrlvet's rules",
	Requires:  []*analysis.Analyzer{handlers.Analyzer},
	FactTypes: []analysis.Fact{new(summary.Fact[effects]), new(fed)},
}, analyze)

// Of returns the result of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) Result { return pass.ResultOf[Analyzer].(Result) }

// A Result is what a package does to cached objects.
type Result struct {
	// Mutations are in source order.
	Mutations []Mutation
	// Exported are the ways to the writes that importers may hand a cached object to.
	Exported []chain.Chain
}

// An analyzer holds what the functions of one package share.
type analyzer struct {
	pkg       *ir.Package
	fset      *token.FileSet
	types     typeFilter
	summaries *summary.Summaries[effects]

	// given holds the objects that callbacks are given, and kept those that are left in fields.
	given map[*callgraph.Func][]*Origin
	kept  map[*types.Var]*keep
	found map[*callgraph.Func]findings
	byKey map[originKey]*Origin
	// asking holds the lists of targets whose summaries are being made.
	asking map[*callgraph.Target]bool

	// Summaries name these by their numbers.
	fields    dataflow.Numbering[access.Steps]
	origins   dataflow.Numbering[*Origin]
	sites     dataflow.Numbering[site]
	holders   dataflow.Numbering[*types.Var]
	hookCalls dataflow.Numbering[*callgraph.Call]
}

// findings are what a function does with the cached objects that it comes by itself.
type findings struct {
	writes []cacheWrite
	keeps  []keep
	hooks  []call
}

type originKey struct {
	at       ast.Node
	variable *types.Var
	role     string
	i        int
}

func analyze(pass *analysis.Pass, pkg *ir.Package) Result {
	a := &analyzer{
		pkg: pkg, fset: pass.Fset, types: newTypeFilter(pkg.Package),
		given: map[*callgraph.Func][]*Origin{}, kept: map[*types.Var]*keep{},
		found: map[*callgraph.Func]findings{}, byKey: map[originKey]*Origin{}, asking: map[*callgraph.Target]bool{},
	}
	callbacks := slices.DeleteFunc(slices.Clone(handlers.Of(pass).Callbacks), func(c handlers.Callback) bool {
		return c.Kind == kube.Transform // it runs before the object is shared
	})
	for _, c := range callbacks {
		a.give(c, handlers.Of(pass))
	}
	if a.types.knowsObjects {
		a.giveFeeds(pass)
	}
	model := summary.Model[effects]{Skip: a.skips, Summarise: a.summarise, Merge: a.merge}
	for again := true; again; again = a.findKept() {
		a.summaries = model.New(pass, pkg)
		a.summaries.Export(pass, effects.withoutHooks)
		for _, f := range pkg.CalleesFirst() {
			if a.types.knowsObjects {
				a.summaries.Func(f)
			}
		}
	}
	a.exportFeeds(pass)
	var writes []cacheWrite
	for _, f := range pkg.Funcs {
		writes = append(writes, a.found[f].writes...)
	}
	for _, c := range callbacks {
		writes = append(writes, a.importedWrites(c)...)
	}
	mutations := group(writes)
	a.findHelpers(mutations)
	return Result{mutations, a.exportedChains()}
}

func (a *analyzer) skips(f *callgraph.Func) bool { return f.Test || f.Generated || !a.types.matters(f) }

func (a *analyzer) summarise(c *summary.Context[effects]) effects {
	r := &run{analyzer: a, f: c.Func, budget: c.Budget, summaryOf: c.Of}
	r.solve(a.given[c.Func.Source])
	e, found := r.summarise()
	if !c.Func.IsVariant() {
		a.found[c.Func.Source] = found
	}
	// A store that is learned late can take back a write. To only grow ends a recursion.
	growth := e.size() - c.Previous.size()
	if growth <= 0 {
		return c.Previous
	}
	c.Budget.Keep(growth)
	return e
}

// merge returns what the targets of an interface method, a field or a variable agree on.
func (a *analyzer) merge(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (effects, bool)) (merged effects) {
	var callees []callee
	for _, t := range targets.List {
		e, known := of(t)
		if request := kube.Lookup(t.Obj).Request; request.Client == kube.Lister {
			object := link{From: []source{{Kind: cached}}}
			if request.Verb == kube.List {
				object.At = access.Element
			}
			e, known = effects{Results: []shape{{object}}}, true
		}
		if !targets.Each && (!known || !targets.Complete) {
			return effects{}
		}
		callees = append(callees, callee{Target: t, effects: e})
	}
	if !targets.Each {
		callees = agree(callees)
	}
	for _, c := range callees {
		merged.add(a.asCallOf(obj, c))
	}
	return merged
}

// asCallOf returns a callee's effects with the operands of obj, through which it is called.
func (a *analyzer) asCallOf(obj types.Object, c callee) effects {
	shift, count := 0, callgraph.SignatureOf(obj).Params().Len()
	if _, method := obj.(*types.Func); method {
		count++
	} else if c.Bound {
		shift = 1
	}
	var name chain.Chain
	if c.Func != nil && c.Obj != nil {
		name = chain.Of(a.fset, a.name(c.Target), c.Func.Cursor.Node().(*ast.FuncDecl).Name)
	}
	return c.renumbered(name, func(i int) (int, bool) { return i - shift, shift <= i && i-shift < count })
}

// give makes the objects that a callback is given origins of its own, so that
// a bug in it is not reported again in the functions that call it.
func (a *analyzer) give(c handlers.Callback, all *handlers.Result) {
	if c.Func == nil || a.given[c.Func] != nil {
		return
	}
	for _, object := range c.Objects {
		if object.Param >= c.Func.Sig.Params().Len() {
			continue
		}
		if param := c.Func.Sig.Params().At(object.Param); !kube.IsGenericEvent(param.Type()) {
			origin := &Origin{At: c.Func.Cursor.Node(), Read: a.argumentOf(c), Param: param, Field: object.Field}
			origin.evicted = kube.IsDeleteEvent(param.Type()) ||
				!slices.ContainsFunc(all.For(c.Func), func(other handlers.Callback) bool { return other.Kind != kube.OnDelete })
			a.given[c.Func] = append(a.given[c.Func], origin)
		}
	}
}

func (a *analyzer) argumentOf(c handlers.Callback) chain.Chain {
	at := c.Site.Node()
	if decl, ok := at.(*ast.FuncDecl); ok {
		at = decl.Name
	}
	return chain.Of(a.fset, "the "+c.Kind.String()+"'s argument", at)
}

// importedWrites returns what a callback of another package writes to the objects that it is given.
func (a *analyzer) importedWrites(c handlers.Callback) (writes []cacheWrite) {
	if c.Imported == nil {
		return nil
	}
	target, first := callgraph.Target{Obj: c.Imported}, 0
	if fn, ok := c.Imported.(*types.Func); c.Returned {
		target.Maker = new(callgraph.Call)
	} else if ok && fn.Signature().Recv() != nil {
		first = 1
	}
	e, _ := a.summaries.Of(nil, target, nil)
	at := c.Site.Node()
	for i, object := range c.Objects {
		origin, part := a.origin(originKey{at: at, i: i}, func() chain.Chain { return a.argumentOf(c) }), stepsOf(object.Field)
		for _, w := range e.Writes {
			if w.To.Kind == operand && w.To.Index == first+object.Param && w.To.Steps.Within(part) {
				way := chain.Of(a.fset, a.name(target), at).Then(w.Chain)
				writes = append(writes, cacheWrite{origin, site{at: at}, fieldsOf(w.To.Steps[len(part):]), way, w.Decoded})
			}
		}
	}
	return writes
}

// origin returns the origin that key names. Read gives its chain if it is new.
func (a *analyzer) origin(key originKey, read func() chain.Chain) *Origin {
	if a.byKey[key] == nil {
		a.byKey[key] = &Origin{At: key.at, Read: read()}
	}
	return a.byKey[key]
}

func (a *analyzer) exportedChains() (chains []chain.Chain) {
	for _, f := range a.pkg.Funcs {
		if f.Obj != nil && f.Obj.Exported() && a.pkg.Types.Name() != "main" {
			for _, w := range a.summaries.Func(f).Writes {
				chains = append(chains, w.Chain)
			}
		}
	}
	return chains
}
