package retry

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// activities say what a function, its literals and its callees may do. They come
// from the call graph alone, so that most functions need not be solved at all.
type activities uint8

const (
	requests activities = 1 << iota // uses a client
	writes                          // through a client
	dequeues                        // takes an item from a work queue
	// testsConflicts asks whether an error is a conflict. A callee's test counts
	// only if it is given the error.
	testsConflicts
)

func (*activities) AFact()           {}
func (a *activities) String() string { return fmt.Sprintf("activities %04b", *a) }

// survey finds the activities of the package's functions, and exports them.
func (p *program) survey(pass *analysis.Pass) {
	for _, f := range pass.AllObjectFacts() {
		if a, ok := f.Fact.(*activities); ok {
			p.imported[f.Object] = *a
		}
	}
	for recursive := true; recursive; {
		recursive = false
		clear(p.doneByList)
		for _, f := range p.pkg.CalleesFirst() {
			if a := p.activitiesOf(f); a != p.does[f] {
				p.does[f], recursive = a, recursive || f.Cycle != 0
			}
		}
	}
	export := func(obj types.Object, a activities) {
		if a != 0 && obj.Exported() {
			pass.ExportObjectFact(obj, &a)
		}
	}
	for _, f := range p.pkg.Funcs {
		if a := p.does[f]; f.Obj != nil {
			for _, made := range p.pkg.Makings(f) {
				a |= p.doneBy(nil, made.Targets)
			}
			export(f.Obj, a)
		}
	}
	for _, obj := range p.pkg.Declared() {
		export(obj, p.doneBy(nil, p.pkg.Wiring(obj)))
	}
}

func (p *program) activitiesOf(f *callgraph.Func) (all activities) {
	if f.Generated {
		return 0
	}
	for _, literal := range f.Literals {
		all |= p.does[literal]
	}
	for _, call := range f.Calls {
		a := p.doneBy(call.Callee, call.Targets)
		if a&testsConflicts != 0 && len(call.List) > 0 && p.pkg.Reads(call.List[0].Obj) && !slices.ContainsFunc(call.Expr.Args, p.isErrorExpr) {
			a &^= testsConflicts
		}
		for _, fn := range call.Given {
			a |= p.doneBy(nil, fn)
		}
		if call.Param != nil {
			a |= activitiesOfType(p.pkg.Info.TypeOf(call.Expr.Fun))
		}
		all |= a
	}
	return all
}

// activitiesOfType recognises a func that has the shape of a client's method.
func activitiesOfType(fn types.Type) activities {
	sig, ok := gotype.Core(fn).(*types.Signature)
	if !ok {
		return 0
	}
	op, _ := kube.RequestBySignature(sig)
	return activitiesOfVerb(op.Verb)
}

func (p *program) isErrorExpr(e ast.Expr) bool { return p.isError(gotype.First(p.pkg.Info.TypeOf(e))) }

// doneBy returns the activities of a call.
func (p *program) doneBy(callee types.Object, targets callgraph.Targets) activities {
	if targets.Param != nil || len(targets.List) == 0 {
		return p.libraryActivities(callee)
	}
	all, known := p.doneByList[&targets.List[0]]
	if known {
		return all | p.libraryActivities(callee)
	}
	for _, t := range targets.List {
		if t.Func != nil {
			all |= p.does[t.Func]
		} else {
			all |= p.imported[t.Obj] | p.imported[t.Constructor] | p.libraryActivities(t.Obj)
		}
	}
	if len(targets.List) > 1 {
		p.doneByList[&targets.List[0]] = all
	}
	return all | p.libraryActivities(callee)
}

func (p *program) libraryActivities(callee types.Object) activities {
	known := kube.Lookup(callee)
	switch {
	case known.Object.Upserts():
		return requests | writes
	case known.Queue == kube.Dequeues:
		return dequeues
	case known.Errors == kube.TestsConflict, known.Errors == kube.GivesReason, known.Errors == kube.GivesStatus,
		known.Retry.Kind == kube.OnConflict, p.isNamedWrapper(callee):
		return testsConflicts
	}
	return activitiesOfVerb(max(known.Request.Verb, known.Step.Verb()))
}

func activitiesOfVerb(verb kube.Verb) activities {
	switch {
	case verb.Writes():
		return requests | writes
	case verb != 0:
		return requests
	}
	return 0
}

// isIdle reports whether no retry can depend on what f does.
func (p *program) isIdle(f *callgraph.Func) bool {
	relevant := func(v *types.Var) bool { return p.isRelevant(v.Type()) }
	returnsRelevant := func(v *types.Var) bool {
		class := p.class(v.Type())
		return class == objectClass || class == contextClass || class == otherClass && !types.IsInterface(v.Type()) && relevant(v) || kube.IsPatch(v.Type())
	}
	return f.Generated || p.does[f] == 0 && !slices.ContainsFunc(f.Operands, relevant) && !slices.ContainsFunc(f.Captured, relevant) &&
		!slices.ContainsFunc(slices.Collect(f.Sig.Results().Variables()), returnsRelevant)
}
