// Package crash finds the places where cluster data decides whether
// long-running code panics or exits.
//
// A fault has two halves: a site that crashes on some value, and a place where
// that value is cluster data. They may be many calls apart. What a package
// cannot put together by itself, it leaves to its importers as facts.
package crash

import (
	"reflect"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides the faults of a package; see [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetcrash",
	Doc:        "find the crashes that cluster data decides, for ctrlvet's rules",
	Requires:   []*analysis.Analyzer{index.Analyzer, taint.Analyzer, callback.Analyzer},
	FactTypes:  []analysis.Fact{new(hazards)},
	ResultType: reflect.TypeFor[[]Fault](),
	Run:        run,
}

// Of returns the faults found by a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) []Fault { return pass.ResultOf[Analyzer].([]Fault) }

// A Fault is a crash that cluster data can bring about.
type Fault struct {
	// At is the call or the assertion, or the registration of an imported callback.
	At inspector.Cursor
	// In is nil for a registration.
	In *callgraph.Func
	Act
	Reach Reach
	// Callbacks are those that are given the tombstone, if that is the cause.
	Callbacks []*callgraph.Func
}

// An Act is the thing that crashes, and what makes it.
type Act struct {
	Form Form
	// Name is that of the function, such as "klog.Fatalf", or the operand of the assertion.
	Name string
	// Twin is the name of the function that returns an error instead, if there is one.
	Twin  string
	Exits bool
	// Cause is the kind of data that sets it off.
	Cause taint.Kind
	// Inside names the callees that lead to it, if it is not at the fault itself.
	Inside []string
	// Always says that the first of those crashes whenever it is called.
	Always bool
}

// A Form is a way to crash.
type Form int

// The forms.
const (
	// Stop is a panic, a Fatal or an exit under a guard.
	Stop Form = iota + 1
	// Must is a call of a library's function that panics where it could fail.
	Must
	// Assertion is a type assertion without its comma-ok.
	Assertion
)

// causes are the kinds of data that a fault can have as its cause, the most
// specific first.
var causes = []taint.Kind{
	taint.Tombstone, taint.Emptied, taint.Event, taint.Transport, taint.Untyped | taint.Unset,
	taint.Failure | taint.Absent, taint.Content, taint.Rejected,
}

// A finder holds the state of one package's search.
type finder struct {
	pass      *analysis.Pass
	pkg       *callgraph.Package
	origins   *taint.Result
	callbacks *callback.Result

	traces  map[*callgraph.Func]*taint.Trace
	hazards map[*callgraph.Func][]hazard
	callers map[*callgraph.Func][]caller
	reaches map[bool]*reaches // for exits and for panics
}

func run(pass *analysis.Pass) (any, error) {
	pkg := index.Of(pass)
	if pkg == nil {
		return []Fault(nil), nil
	}
	x := &finder{
		pass: pass, pkg: pkg, origins: pass.ResultOf[taint.Analyzer].(*taint.Result), callbacks: callback.Of(pass),
		traces:  map[*callgraph.Func]*taint.Trace{},
		hazards: map[*callgraph.Func][]hazard{},
		callers: map[*callgraph.Func][]caller{},
		reaches: map[bool]*reaches{},
	}
	var sites []site
	for _, f := range pkg.CalleesFirst() {
		f.Do(func() { sites = append(sites, x.sites(f)...) })
	}
	faults := append(x.connect(sites), x.importedCallbacks()...)
	summary.Solve(pass, pkg, summary.Effect[hazards]{
		Of:    func(f *callgraph.Func, _ *summary.Table[hazards]) hazards { return hazards{x.hazards[f]} },
		Merge: merge,
	})
	return faults, nil
}

func (x *finder) trace(f *callgraph.Func) *taint.Trace {
	if x.traces[f] == nil {
		f.Do(func() { x.traces[f] = x.origins.Trace(f) })
	}
	return x.traces[f]
}
