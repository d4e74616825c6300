package crash

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A site is a place that crashes if a value has the kinds that it needs.
type site struct {
	in    *callgraph.Func
	at    inspector.Cursor
	needs taint.Value
	Act
	// standing says that the callee crashes whatever this call gives it, so
	// that one of its calls is enough to report.
	standing bool
}

// sites returns the sites of f, except those of a wrapper, which are its callers'.
func (x *finder) sites(f *callgraph.Func) []site {
	if f.Generated {
		x.hazards[f] = generatedMust(f)
	}
	if f.Test || f.Generated {
		return nil
	}
	var sites []site
	for _, call := range f.Calls {
		x.noteCaller(call)
		if callee := x.library(call); callee == nil {
			sites = append(sites, x.inherited(call)...)
		} else if ending := kube.Lookup(callee).Ends; ending != 0 && ending != kube.EndsGoroutine && !x.succeeds(call) {
			sites = append(sites, x.stop(call, Act{Form: Stop, Name: x.name(callee), Exits: ending != kube.Panics})...)
		} else if kube.Lookup(callee).Must {
			sites = append(sites, byCause(f, call.Cursor, must(callee), x.trace(f).Refuses(call, callee))...)
		}
	}
	for at, e := range stmt.Own[*ast.TypeAssertExpr](f.Cursor.Child(f.Body)) {
		if taint.Unchecked(x.pkg.Info, e) {
			sites = append(sites, byCause(f, at, Act{Form: Assertion, Name: types.ExprString(e.X)}, x.trace(f).Fails(at))...)
		}
	}
	if x.recovers(f) {
		sites = slices.DeleteFunc(sites, func(s site) bool { return !s.Exits })
	}
	return slices.DeleteFunc(sites, x.passOn)
}

// library returns the builtin or the dependency's function that a call runs,
// by its own name or through a variable or an interface; or nil.
func (x *finder) library(call *callgraph.Call) types.Object {
	foreign := func(obj types.Object) bool { return obj != nil && (obj.Pkg() == nil || !x.pkg.Owns(obj.Pkg())) }
	switch {
	case foreign(call.Callee):
		return call.Callee
	case call.Complete && len(call.List) == 1 && foreign(call.List[0].Obj):
		return call.List[0].Obj
	}
	return nil
}

// byCause returns a site for each of the causes in what decides a crash.
func byCause(f *callgraph.Func, at inspector.Cursor, act Act, decides taint.Value) []site {
	var sites []site
	for _, act.Cause = range causes {
		if needs := decides.Only(act.Cause); len(needs) > 0 {
			sites = append(sites, site{in: f, at: at, needs: needs, Act: act})
		}
	}
	return sites
}

// stop returns the sites of a call that never returns. If its function does
// nothing else in the end, then that is the program's own Fatal, and the guards
// that count are around its calls.
func (x *finder) stop(call *callgraph.Call, act Act) []site {
	f := call.In
	if _, guarded := taint.Guard(call.Cursor); !guarded && len(f.Returns) == 0 && f.Sig.Results().Len() == 0 &&
		call.Cursor.Parent().Parent().Node() == f.Body && !call.Defer && !call.Go && (act.Exits || !x.recovers(f)) {
		x.addHazard(f, taint.Flow{}, act, nil)
		return nil
	}
	if act.Exits && x.endsAnyway(call) {
		return nil
	}
	// Whoever tests the object in a tombstone and then stops is asserting the informer's type.
	return byCause(f, call.Cursor, act, x.trace(f).Decides(call.Cursor).Only(^taint.Emptied))
}

// endsAnyway reports whether call is in an if statement that exits on all its
// branches, as at the end of a job: the data chooses only the exit code.
func (x *finder) endsAnyway(call *callgraph.Call) bool {
	var ends func(n ast.Stmt) bool
	ends = func(n ast.Stmt) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			return ends(stmt.Last(n))
		case *ast.IfStmt:
			return ends(n.Body) && ends(n.Else)
		case *ast.ExprStmt:
			e, ok := n.X.(*ast.CallExpr)
			return ok && x.pkg.NeverReturns(e)
		}
		return false
	}
	last := stmt.Last(call.In.Body)
	_, branches := last.(*ast.IfStmt)
	return branches && last.Pos() <= call.Expr.Pos() && ends(last)
}

// succeeds reports whether call is os.Exit(0), which is a restart on purpose.
func (x *finder) succeeds(call *callgraph.Call) bool {
	if kube.Lookup(call.Callee).Ends != kube.ExitsWithCode {
		return false
	}
	code := x.pkg.Info.Types[call.Expr.Args[0]].Value
	return code != nil && constant.Sign(code) == 0
}

func must(callee types.Object) Act {
	act := Act{Form: Must, Name: qualified(callee)}
	if fn, ok := callee.(*types.Func); ok && kube.ErrorVariant(fn) != nil {
		act.Twin = qualified(kube.ErrorVariant(fn))
	}
	return act
}

func returnsError(f *callgraph.Func) bool {
	results := f.Sig.Results()
	return results.Len() > 0 && kube.IsError(results.At(results.Len()-1).Type())
}
