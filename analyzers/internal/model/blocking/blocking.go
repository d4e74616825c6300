// Package blocking finds the slow work that a function does before it returns,
// itself or through the functions that it calls.
package blocking

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides a [Result]; see [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetblocking",
	Doc:        "find the slow work of each function for ctrlvet's rules",
	Requires:   []*analysis.Analyzer{index.Analyzer},
	FactTypes:  []analysis.Fact{new(effect)},
	ResultType: reflect.TypeFor[*Result](),
	Run:        run,
}

// Of returns the result of a pass whose analyzer requires [Analyzer].
// It returns nil for a library.
func Of(pass *analysis.Pass) *Result { return pass.ResultOf[Analyzer].(*Result) }

// A Cause is slow work and the way to it. The zero value is no work.
type Cause struct {
	Work kube.Work
	// Chain names the functions called, down to the library's.
	Chain []string
}

// A Site is a call, a send, a receive or an iterator that does slow work.
type Site struct {
	Cursor inspector.Cursor
	Call   *callgraph.Call // nil for a channel operation or a range loop
	Cause
}

// effect is what a function does before it returns.
type effect struct {
	Cause Cause
	// Unless lists the arguments that spare it that.
	Unless []flag
	// Uses are the parameters on which it depends whether there is more.
	Uses []paramUse
	// Result is the work of the function that it returns.
	Result Cause
}

type paramUse struct {
	// Up counts the functions between a literal and the owner of the parameter.
	Up, Operand int
	Use         Use
	Chain       []string
}

func (*effect) AFact()           {}
func (e *effect) String() string { return fmt.Sprintf("blocking %v", *e) }

// A Result knows the slow work of a package's functions. Work that is only
// heavy counts under the strict setting alone. It serves one rule at a time.
type Result struct {
	pkg        *callgraph.Package
	table      *summary.Table[effect]
	statements map[*callgraph.Func]statements
	sites      map[*callgraph.Func][]Site
	needs      map[*callgraph.Func][]Need
	known      map[types.Object]kube.Work
	// settled holds the lists of targets, which an interface's callers share, that all block.
	settled            map[*callgraph.Target]Cause
	tracer             *tracer
	cachesUnstructured func() bool
}

func run(pass *analysis.Pass) (any, error) {
	pkg := index.Of(pass)
	if pkg == nil {
		return (*Result)(nil), nil
	}
	r := &Result{
		pkg: pkg, statements: findStatements(pkg), tracer: newTracer(pkg), needs: map[*callgraph.Func][]Need{},
		sites: map[*callgraph.Func][]Site{}, known: map[types.Object]kube.Work{}, settled: map[*callgraph.Target]Cause{},
		cachesUnstructured: sync.OnceValue(func() bool { return setsUnstructured(pkg) }),
	}
	previous := make([]effect, len(pkg.Funcs))
	r.table = summary.Solve(pass, pkg, summary.Effect[effect]{
		Of: func(f *callgraph.Func, table *summary.Table[effect]) effect {
			r.table = table
			if !f.Test {
				previous[f.Index] = r.summarise(f, previous[f.Index])
			}
			return previous[f.Index]
		},
		Merge: func(_ types.Object, targets callgraph.Targets, table *summary.Table[effect]) effect {
			r.table = table
			return effect{Cause: r.agreed(targets, nil)}
		},
	})
	return r, nil
}

// Sites returns the places where f does slow work, in source order.
// The caller must not change the slice.
func (r *Result) Sites(f *callgraph.Func) []Site {
	sites, ok := r.sites[f]
	if !ok {
		sites = r.scan(f).sites
		slices.SortStableFunc(sites, func(a, b Site) int { return int(a.Cursor.Index() - b.Cursor.Index()) })
		r.sites[f] = sites
	}
	return sites
}

// Imported returns the work of a function of another package, or of the function that it returns.
func (r *Result) Imported(obj types.Object, result bool) Cause {
	e, _ := r.table.Of(callgraph.Target{Obj: obj})
	if result {
		return e.Result
	}
	return e.Cause
}

// Worst returns the first site that blocks or, failing that, the first site.
func Worst(sites []Site) (worst Site) {
	for _, site := range sites {
		if site.outranks(worst.Cause) {
			worst = site
		}
	}
	return worst
}

// summarise adds to what was known of f. A cause or a use keeps the chain that
// it was first found with, so that recursion converges.
func (r *Result) summarise(f *callgraph.Func, e effect) effect {
	s := r.scan(f)
	if cause := Worst(s.sites).Cause; cause.outranks(e.Cause) {
		e.Cause = cause
	}
	e.Unless = s.sparingFlags()
	for _, u := range s.uses {
		if !slices.ContainsFunc(e.Uses, func(v paramUse) bool { return u.Up == v.Up && u.Operand == v.Operand && u.Use == v.Use }) {
			e.Uses = append(slices.Clip(e.Uses), u)
		}
	}
	if cause := r.returned(f); cause.outranks(e.Result) {
		e.Result = cause
	}
	return e
}

// returned gives the work that every function which f may return does.
func (r *Result) returned(f *callgraph.Func) Cause {
	if f.Obj == nil || !f.Obj.Exported() || f.Sig.Results().Len() != 1 || !gotype.IsFunc(f.Sig.Results().At(0).Type()) {
		return Cause{}
	}
	all := callgraph.Targets{Complete: true}
	for _, ret := range f.Returns {
		if len(ret.Results) == 0 {
			return Cause{}
		}
		targets := r.pkg.Resolve(ret.Results[0])
		all.List, all.Complete = append(all.List, targets.List...), all.Complete && targets.Complete
	}
	return r.agreed(all, nil)
}

func (c Cause) outranks(d Cause) bool {
	return c.Work != 0 && d.Work == 0 || c.Work.Blocks() && !d.Work.Blocks()
}

// through returns c as seen from a caller that gets there by way of names.
func (c Cause) through(names ...string) Cause {
	if c.Work != 0 {
		c.Chain = join(names, c.Chain)
	}
	return c
}

// maxChain is the longest chain that a message shows in full.
const maxChain = 8

// join leaves out the middle of a long chain.
func join(head, tail []string) []string {
	chain := slices.DeleteFunc(slices.Concat(head, tail), func(name string) bool { return name == "" })
	if n := len(chain); n > maxChain {
		return slices.Concat(chain[:maxChain/2], []string{"…"}, chain[n-maxChain/2+1:])
	}
	return chain
}
