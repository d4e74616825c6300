// Package wiring finds the callbacks that an importer makes slow, by the client
// or the implementation that it gives to their package:
//
//	&controller.Reconciler{Reader: mgr.GetAPIReader()}
package wiring

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// Analyzer provides the faults of a package; see [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetwiring",
	Doc:        "find the values that make another package's callbacks slow",
	Requires:   []*analysis.Analyzer{index.Analyzer, callback.Analyzer, blocking.Analyzer},
	FactTypes:  []analysis.Fact{new(demands)},
	ResultType: reflect.TypeFor[[]Fault](),
	Run:        run,
}

// Of returns the result of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) []Fault { return pass.ResultOf[Analyzer].([]Fault) }

// A Fault is a value with which a callback of another package does slow work.
type Fault struct {
	Value ast.Expr
	Callback
	blocking.Cause
}

// A Callback is one of another package.
type Callback struct {
	Kind kube.CallbackKind
	// Name is that of its declaration, with the package's.
	Name string
	// Literal says that it is a literal in that declaration. Those of one kind count as one.
	Literal bool
}

// A demand is a callback's use of an operand of a function, or of a whole field.
type demand struct {
	Operand  int
	Callback Callback
	Use      blocking.Use
	Chain    []string
}

// demands is the fact on a function or a field.
type demands struct{ List []demand }

func (*demands) AFact()           {}
func (d *demands) String() string { return fmt.Sprintf("demands %v", d.List) }

// A supply is a value that the package gives to meet a demand.
type supply struct {
	value ast.Expr
	demand
}

func run(pass *analysis.Pass) (any, error) {
	pkg, work := index.Of(pass), blocking.Of(pass)
	if pkg == nil {
		return []Fault(nil), nil
	}
	facts := map[types.Object][]demand{}
	leave := func(c Callback, needs []blocking.Need) {
		for _, n := range needs {
			facts[n.Input.Object] = append(facts[n.Input.Object], demand{n.Input.Operand, c, n.Use, n.Chain})
		}
	}
	for _, f := range pkg.Funcs {
		// One that is slow whatever it is given is reported where it stands.
		if roles := callback.Of(pass).For(f); len(roles) > 0 && roles[0].Kind.IsHandler() && len(work.Sites(f)) == 0 {
			f.Do(func() { leave(Callback{roles[0].Kind, pkg.Types.Name() + "." + f.Name, f.Obj == nil}, work.Needs(f)) })
		}
	}
	var faults []Fault
	reported := map[Callback]bool{}
	for _, s := range supplies(pass, pkg) {
		cause, needs := work.Given(s.value, s.Use, s.Chain)
		leave(s.Callback, needs)
		if cause.Work.Blocks() && !reported[s.Callback] {
			reported[s.Callback] = true
			faults = append(faults, Fault{s.value, s.Callback, cause})
		}
	}
	for obj, list := range facts {
		pass.ExportObjectFact(obj, &demands{list})
	}
	return faults, nil
}

// supplies returns, in source order, what the package's own code gives to the inputs of others.
func supplies(pass *analysis.Pass, pkg *callgraph.Package) (all []supply) {
	wanted := map[types.Object][]demand{}
	for _, fact := range pass.AllObjectFacts() {
		wanted[fact.Object] = fact.Fact.(*demands).List
		field, ok := fact.Object.(*types.Var)
		if !ok {
			continue
		}
		for _, store := range pkg.Stores(field) {
			if store.Test || store.Value == nil {
				continue
			}
			for _, d := range wanted[field] {
				all = append(all, supply{store.Value, d})
			}
		}
	}
	for _, f := range pkg.Funcs {
		for _, call := range f.Calls {
			for _, d := range wanted[call.Callee] {
				operands := call.Operands(callgraph.Target{Bound: call.Receiver() != nil})
				if !f.Test && d.Operand < len(operands) && operands[d.Operand] != nil {
					all = append(all, supply{operands[d.Operand], d})
				}
			}
		}
	}
	files := pass.Fset
	slices.SortStableFunc(all, func(a, b supply) int {
		return cmp.Or(cmp.Compare(files.File(a.value.Pos()).Name(), files.File(b.value.Pos()).Name()), cmp.Compare(a.value.Pos(), b.value.Pos()))
	})
	return all
}
