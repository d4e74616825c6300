// Package alias finds the writes to memory that belongs to an informer's cache.
//
// Each function is run on abstract values, which say of every part of a Go
// value what it is a shallow copy of: a part of an operand, of a cached object,
// or of memory that the function made. A write to a cached object is a
// [Mutation]. What the function does to its operands, and what its results
// share, is its summary, which callers apply to their own arguments.
//
// Code that cannot be seen writes nothing and returns nothing shared.
package alias

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides the mutations of a package; see [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetsharing",
	Doc:        "find what shares memory with an informer's cache, for ctrlvet's rules",
	Requires:   []*analysis.Analyzer{index.Analyzer, callback.Analyzer},
	FactTypes:  []analysis.Fact{new(effects)},
	ResultType: reflect.TypeFor[[]Mutation](),
	Run:        run,
}

// Of returns the mutations, in source order, of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) []Mutation { return pass.ResultOf[Analyzer].([]Mutation) }

// A Mutation is all that one declaration writes to one cached object.
type Mutation struct {
	// Origins has several entries if the object may come from several places.
	Origins []*Origin
	// Writes are in source order.
	Writes []Write
	// Helper is the same fault as seen in the function that the only write calls.
	// It is set, and shared, if each of several callers hands that a cached object.
	Helper *Mutation
}

// An Origin is where a declaration comes by a cached object.
type Origin struct {
	// At is the call that returns the object, or else the function that has it.
	At ast.Node
	// Read leads from that call to the lister, or names the callback's argument.
	Read Chain
	// Param is the callback's parameter that is the object, or has it in Field.
	Param *types.Var
	Field string
	// Kept is the field in which another function left the object.
	Kept *types.Var
	// Callers name the functions that hand the object over to Param, if that
	// is a helper's; see [Mutation].
	Callers []string

	// negated says that a boolean which is returned with the object is false,
	// as "created" and "shutdown" are. Otherwise it is true, as "exists" is.
	negated bool
}

// A Write changes a cached object.
type Write struct {
	// At is the assignment or call, or the registration of an imported callback.
	At ast.Node
	// Object is the expression that is assigned to or handed over, or nil.
	Object ast.Expr
	// Fields lead from the cached object to what is written.
	Fields []string
	// Chain leads from the call at At to the write.
	Chain Chain
	// Decoded says that the write is a client's, which decodes the server's reply.
	Decoded bool
}

// An analyzer holds what the functions of one package share.
type analyzer struct {
	pkg   *callgraph.Package
	info  *types.Info
	table *summary.Table[effects]

	types    map[types.Type]bool
	inert    map[*callgraph.Call]bool
	origins  map[originKey]*Origin
	received map[*callgraph.Func][]*Origin
	keepers  map[*types.Var]keptObject
	// roots are those of the current frame. To reuse the map saves growing it.
	roots map[rootKey]*root

	// These are indexed like pkg.Funcs.
	found   []found
	latest  []effects
	changes []int
}

type originKey struct {
	at       ast.Node
	variable *types.Var
	field    string
}

func run(pass *analysis.Pass) (any, error) {
	pkg := index.Of(pass)
	if pkg == nil {
		return []Mutation(nil), nil
	}
	a := &analyzer{
		pkg:      pkg,
		info:     pkg.Info,
		types:    map[types.Type]bool{},
		inert:    map[*callgraph.Call]bool{},
		roots:    map[rootKey]*root{},
		origins:  map[originKey]*Origin{},
		received: map[*callgraph.Func][]*Origin{},
		found:    make([]found, len(pkg.Funcs)),
		latest:   make([]effects, len(pkg.Funcs)),
		changes:  make([]int, len(pkg.Funcs)),
	}
	callbacks := slices.DeleteFunc(slices.Clone(callback.Of(pass).Callbacks), func(c callback.Callback) bool {
		return c.Kind == kube.Transform // it runs before the object is shared
	})
	for _, c := range callbacks {
		a.receive(c)
	}
	if a.isIdle(pass, callbacks) {
		return []Mutation(nil), nil
	}
	a.table = summary.Solve(pass, pkg, summary.Effect[effects]{Of: a.summarise, Merge: a.merge})
	for _, fn := range a.findKeepers() {
		fn.Do(func() { _, a.found[fn.Index] = a.interpret(fn) })
	}
	var writes []cacheWrite
	for _, found := range a.found {
		writes = append(writes, found.writes...)
	}
	for _, c := range callbacks {
		writes = append(writes, a.importedWrites(c)...)
	}
	mutations := group(writes)
	a.findHelpers(mutations)
	return mutations, nil
}

// maxChanges ends a recursion whose summaries keep each other from settling,
// which they can: a store that is learned late takes back a write.
const maxChanges = 32

func (a *analyzer) summarise(fn *callgraph.Func, table *summary.Table[effects]) effects {
	a.table = table
	if fn.Test || fn.Generated || a.changes[fn.Index] == maxChanges || !a.matters(fn) {
		return a.latest[fn.Index]
	}
	var e effects
	if e, a.found[fn.Index] = a.interpret(fn); !reflect.DeepEqual(e, a.latest[fn.Index]) {
		a.latest[fn.Index] = e
		a.changes[fn.Index]++
	}
	return e
}

func (a *analyzer) merge(obj types.Object, targets callgraph.Targets, table *summary.Table[effects]) effects {
	a.table = table
	_, method := obj.(*types.Func)
	e, _ := a.agreed(targets, method)
	return e.portable()
}

// receive makes the objects that a callback is given origins of its own, so
// that a fault in it is not reported again in the functions that call it.
func (a *analyzer) receive(c callback.Callback) {
	if c.Func == nil || a.received[c.Func] != nil {
		return
	}
	for _, object := range c.Objects {
		if object.Param >= c.Func.Sig.Params().Len() {
			continue
		}
		if param := c.Func.Sig.Params().At(object.Param); !kube.IsGenericEvent(param.Type()) {
			origin := a.intern(originKey{c.Func.Cursor.Node(), param, object.Field}, argumentOf(c))
			origin.Param, origin.Field = param, object.Field
			a.received[c.Func] = append(a.received[c.Func], origin)
		}
	}
}

func argumentOf(c callback.Callback) Chain { return chainOf("the " + c.Kind.String() + "'s argument") }

// importedWrites returns what a callback of another package writes to the objects that it is given.
func (a *analyzer) importedWrites(c callback.Callback) []cacheWrite {
	if c.Imported == nil || c.Returned {
		return nil
	}
	sig, ok := gotype.Core(c.Imported.Type()).(*types.Signature)
	if !ok {
		return nil
	}
	e, _ := a.effectsOf(callgraph.Target{Obj: c.Imported, Bound: sig.Recv() != nil}, false)
	var writes []cacheWrite
	for _, w := range e.Writes {
		for _, object := range c.Objects {
			if at := parsePart(object.Field); w.Place.Kind == operand && w.Place.Operand == object.Param && w.Place.Path.within(at) {
				w.How.site = site{at: c.Site.Node()}
				writes = append(writes, cacheWrite{a.origin(c.Site.Node(), argumentOf(c)), w.Place.Path[len(at):], w.How})
			}
		}
	}
	return writes
}

// group gathers the writes by origin, and the origins that share a first write.
func group(writes []cacheWrite) []Mutation {
	slices.SortStableFunc(writes, func(v, w cacheWrite) int { return cmp.Compare(v.how.site.at.Pos(), w.how.site.at.Pos()) })
	type written struct {
		mutation int
		site     site
	}
	var (
		mutations []Mutation
		byOrigin  = map[*Origin]int{}
		bySite    = map[site]int{}
		listed    = map[written]bool{}
	)
	for _, w := range writes {
		at := w.how.site
		i, ok := byOrigin[w.origin]
		if !ok {
			if i, ok = bySite[at]; !ok {
				i, mutations = len(mutations), append(mutations, Mutation{})
			}
			byOrigin[w.origin], bySite[at] = i, i
			mutations[i].Origins = append(mutations[i].Origins, w.origin)
		}
		if !listed[written{i, at}] {
			listed[written{i, at}] = true
			mutations[i].Writes = append(mutations[i].Writes, Write{at.at, at.object, w.path.fields(), w.how.Chain, w.how.Decoded})
		}
	}
	return mutations
}

// origin returns the origin of the objects that a call reads from a cache.
func (a *analyzer) origin(call ast.Node, read Chain) *Origin {
	return a.intern(originKey{at: call}, read)
}

func (a *analyzer) intern(key originKey, read Chain) *Origin {
	if a.origins[key] == nil {
		a.origins[key] = &Origin{At: key.at, Read: read}
	}
	return a.origins[key]
}

// name returns a target's name for a chain. A literal has none.
func (a *analyzer) name(t callgraph.Target) Chain {
	if t.Obj == nil {
		return Chain{}
	}
	return a.nameOf(t.Obj)
}

func (a *analyzer) nameOf(obj types.Object) Chain {
	if obj.Pkg() != nil && obj.Pkg() != a.pkg.Types && obj.Parent() == obj.Pkg().Scope() {
		return chainOf(obj.Pkg().Name() + "." + obj.Name())
	}
	return chainOf(callgraph.NameOf(obj))
}
