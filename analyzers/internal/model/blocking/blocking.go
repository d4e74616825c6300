package blocking

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/ignore"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides a [Result]; see [Of].
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetblocking",
	Doc:       "find the slow work of each function for ctrlvet's rules",
	Requires:  []*analysis.Analyzer{ignore.Analyzer},
	FactTypes: []analysis.Fact{new(summary.Fact[Summary]), new(makesClient)},
}, run)

// Of returns the result of a pass whose analyzer requires [Analyzer].
// It returns nil for a library.
func Of(pass *analysis.Pass) *Result { return pass.ResultOf[Analyzer].(*Result) }

// A Result knows the slow work of a package's functions. Work that waits for
// nothing counts only under the strict setting. Rules may share it concurrently.
type Result struct {
	pkg                *ir.Package
	fset               *token.FileSet
	comments           *ignore.Comments
	cachesUnstructured func() bool
	summaries          *summary.Summaries[Summary]

	// given returns what the package gives to the inputs of others.
	given func() map[*types.Var][]callgraph.Store

	// clients has the kind of client that a function of another package returns.
	clients map[types.Object]kube.ReaderSource

	paths sync.Map // the objectpath.Path of each input, or "" if importers cannot name it
	sites sync.Map // the []Site of each *callgraph.Func that was asked about
}

func run(pass *analysis.Pass, pkg *ir.Package) *Result {
	r := &Result{pkg: pkg, fset: pass.Fset, comments: ignore.Of(pass)}
	r.cachesUnstructured = sync.OnceValue(r.setsUnstructured)
	r.given = sync.OnceValue(r.findArguments)
	r.shareClients(pass)
	r.summaries = summary.Model[Summary]{
		Skip:      func(f *callgraph.Func) bool { return f.Test },
		Summarise: r.summarise,
		Merge:     r.merge,
	}.Solve(pass, pkg)
	return r
}

func (r *Result) summarise(c *summary.Context[Summary]) Summary {
	all := c.Previous
	for _, s := range (&scan{Result: r, f: c.Func, of: c.Of, budget: c.Budget}).instrs() {
		all.add(s)
	}
	return all
}

// merge summarises an interface method, a field or a variable for importers.
func (r *Result) merge(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (Summary, bool)) Summary {
	_, isMethod := obj.(*types.Func)
	return agreed(targets, func(t callgraph.Target) (Summary, bool) {
		body, read := of(t)
		if kind := r.presumed(t, read); kind != 0 {
			body = r.along(chain.Of(r.fset, "", declaration{obj}), r.counted(kind, Name(t.Obj, r.pkg.Types)))
		}
		if t.Bound && !isMethod {
			body.Uses = slices.Clone(body.Uses)
			for i := range body.Uses {
				body.Uses[i].Operand--
			}
		}
		return body, true
	})
}

// A declaration is the name of an object, as a range.
type declaration struct{ types.Object }

func (d declaration) End() token.Pos { return d.Pos() + token.Pos(len(d.Name())) }

// A Site is a call or a channel operation that may hold a function up.
type Site struct {
	Node ast.Node
	// Call is nil for a channel operation and for a range over an iterator.
	Call *callgraph.Call
	// Summary has chains that begin at Node. Its uses are all of inputs.
	Summary
}

// Sites returns the sites of f in source order. It takes the operands of f to
// be what the package gives them, as is right for a function that a library calls.
// The caller must not change the slice.
func (r *Result) Sites(f *callgraph.Func) (sites []Site) {
	if known, ok := r.sites.Load(f); ok {
		return known.([]Site)
	}
	at := map[ast.Node]int{}
	for instr, s := range r.outermost(f).instrs() {
		if _, seen := at[instr.Syntax()]; !seen {
			at[instr.Syntax()], sites = len(sites), append(sites, Site{Node: instr.Syntax()})
		}
		site := &sites[at[instr.Syntax()]]
		if call, ok := instr.(*ir.Call); ok {
			site.Call = call.Site
		}
		site.add(s)
	}
	slices.SortStableFunc(sites, func(a, b Site) int { return cmp.Compare(a.Node.Pos(), b.Node.Pos()) })
	r.sites.Store(f, sites)
	return sites
}

// outermost returns a scan that has no caller to leave questions to. f may be nil.
func (r *Result) outermost(f *callgraph.Func) *scan {
	s := &scan{Result: r, closed: true}
	s.of = func(t callgraph.Target, operands []ir.Value) (Summary, bool) { return r.summaries.Of(s.f, t, operands) }
	if f != nil {
		s.f, s.budget = r.pkg.Lower(f), dataflow.NewBudget(f)
	}
	return s
}

// Imported returns the work of another package's function, which is named at.
// If returned is set, it is that of the literal which the function returns.
func (r *Result) Imported(obj types.Object, returned bool, at ast.Node) []Work {
	t := callgraph.Target{Obj: obj}
	if returned {
		t.Maker = new(callgraph.Call)
	}
	return r.along(chain.Of(r.fset, "", at), r.outermost(nil).callee(t, nil)).Works
}

// Excused returns the chains of the exported functions on which a comment lies.
func (r *Result) Excused() (chains []chain.Chain) {
	for _, f := range r.pkg.Funcs {
		if f.Outermost().Obj == nil || !f.Outermost().Obj.Exported() || len(r.comments.Own) == 0 {
			continue
		}
		for _, w := range r.summaries.Func(f).Works {
			if w.IsExcused() {
				chains = append(chains, w.Chain)
			}
		}
	}
	return chains
}

// Name returns how a message about the package from calls a function, a method or a variable.
func Name(obj types.Object, from *types.Package) string {
	if obj.Pkg() != nil && obj.Pkg() != from && obj.Parent() == obj.Pkg().Scope() {
		return obj.Pkg().Name() + "." + obj.Name()
	}
	return callgraph.NameOf(obj)
}
