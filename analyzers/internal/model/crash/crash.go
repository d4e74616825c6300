package crash

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides a [Result]; see [Of].
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetcrash",
	Doc:       "find the crashes that cluster data decides, for ctrlvet's rules",
	Requires:  []*analysis.Analyzer{taint.Analyzer, callback.Analyzer},
	FactTypes: []analysis.Fact{new(summary.Fact[Summary])},
}, run)

// Of returns the result of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) Result { return pass.ResultOf[Analyzer].(Result) }

// A Result holds what is found in a package.
type Result struct {
	Crashes []Crash
	// Exported are the ways to the sites that are left to importers.
	Exported []chain.Chain
}

// A Crash is a site that cluster data can set off.
type Crash struct {
	// At is the site itself, the call that leaves the package for it or gives
	// it its data, or the registration of an imported callback.
	At ast.Node
	// In is nil for a registration.
	In *callgraph.Func
	Site
	// Cause is the kind of data that sets it off.
	Cause taint.Kind
	Reach Reach
	// Handlers are those that are given the tombstone, if that is the cause.
	Handlers []*callgraph.Func

	// standing says that the callee crashes whatever this call gives it.
	standing bool
}

// A Site is a call or an assertion that crashes, as seen from some caller.
type Site struct {
	Form Form
	// Name is that of the function, such as "klog.Fatalf", or the operand of the assertion.
	Name string
	// Variant names the function that returns an error instead, if there is one.
	Variant string
	Exits   bool
	// Origin is the code that must change. It is zero behind a function whose
	// purpose is to crash, where that is the call of the function.
	Origin chain.Place
	// Chain leads from the caller to the site.
	Chain chain.Chain
	// StartUp says that the chain leads through start-up code.
	StartUp bool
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

// A finder holds the state of one package's search.
type finder struct {
	pass      *analysis.Pass
	pkg       *ir.Package
	taint     *taint.Result
	callbacks *callback.Result
	summaries *summary.Summaries[Summary]

	leaves   map[leafKey]*node
	builders map[*summary.Context[Summary]]*builder // of the functions in a recursion
	// ways are the links of each function, with how its own code comes to run.
	ways map[*callgraph.Func][]way
	// called has the functions that are seen to be called from outside their recursion.
	called map[*callgraph.Func]bool
	// reported has the places of the crashes, and the assertions inside those.
	reported map[ast.Node]bool
	startUp  map[*callgraph.Func]bool
	serves   map[*ir.Loop]bool
}

func run(pass *analysis.Pass, pkg *ir.Package) Result {
	x := &finder{
		pass: pass, pkg: pkg, taint: pass.ResultOf[taint.Analyzer].(*taint.Result), callbacks: callback.Of(pass),
		leaves: map[leafKey]*node{}, builders: map[*summary.Context[Summary]]*builder{}, ways: map[*callgraph.Func][]way{},
		called: map[*callgraph.Func]bool{}, reported: map[ast.Node]bool{}, startUp: map[*callgraph.Func]bool{}, serves: map[*ir.Loop]bool{},
	}
	x.summaries = summary.Model[Summary]{Skip: x.forTests, Summarise: x.summarise, Merge: x.merge, Key: isHazardous}.New(pass, pkg)
	var result Result
	if x.taint.SeesCluster {
		for _, f := range pkg.CalleesFirst() {
			x.summaries.Func(f)
		}
		result.Crashes = x.crashes()
	}
	listed := map[*node]bool{}
	x.summaries.Export(pass, func(s Summary) Summary {
		return x.exported(s, func(leaf *node) {
			if !listed[leaf] {
				listed[leaf], result.Exported = true, append(result.Exported, leaf.crash.Chain)
			}
		})
	})
	return result
}
