package sketch

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Traits say cheaply what a function and its literals may do, so that only
// the few functions that can matter to a retry are sketched and followed.
type Traits uint16

// The traits. Those up to dequeues also hold if they do for a callee.
const (
	Requests     Traits = 1 << iota // uses a client
	Writes                          // through a client
	SetsVersion                     // reads into an object, or replaces one or its resourceVersion
	CallsUnknown                    // a func value, or unknown code that is given an object
	changes                         // may write to memory that it did not allocate
	dequeues                        // takes an item from a work queue

	stores        // writes through an operand
	Repeats       // holds a loop, a recursion or a retry helper, or wraps one
	TestsConflict // asks whether an error is a conflict
	handsOn       // gives a function or an object to one that repeats

	inherited = stores - 1
)

// AFact makes Traits a fact.
func (*Traits) AFact() {}

func (t *Traits) String() string { return fmt.Sprintf("traits %09b", *t) }

// MayRetry reports whether a retry may start in the function.
func (t Traits) MayRetry() bool {
	if t&Writes != 0 {
		return t&(Repeats|TestsConflict|handsOn) != 0
	}
	return t&Repeats != 0 && t&TestsConflict != 0
}

func (p *Program) traitsEffect() summary.Effect[Traits] {
	return summary.Effect[Traits]{
		Of: p.traitsOf,
		Merge: func(_ types.Object, targets callgraph.Targets, table *summary.Table[Traits]) (merged Traits) {
			for _, target := range targets.List {
				t, _ := table.Of(target)
				merged |= t
			}
			return merged
		},
	}
}

func (p *Program) traitsOf(f *callgraph.Func, table *summary.Table[Traits]) Traits {
	if f.Generated {
		return changes
	}
	t := p.statementTraits(f, table)
	if f.Cycle != 0 {
		t |= Repeats
	}
	for _, literal := range f.Literals {
		t |= table.Func(literal)
	}
	for _, call := range f.Calls {
		t |= p.callTraits(call, table)
	}
	if t&handsOn != 0 && slices.ContainsFunc(f.Operands, func(v *types.Var) bool { return gotype.IsFunc(v.Type()) }) {
		t |= Repeats
	}
	return t
}

var traitNodes = []ast.Node{
	(*ast.FuncLit)(nil), (*ast.AssignStmt)(nil), (*ast.IncDecStmt)(nil),
	(*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.BranchStmt)(nil),
}

func (p *Program) statementTraits(f *callgraph.Func, table *summary.Table[Traits]) (t Traits) {
	f.Cursor.Child(f.Body).Inspect(traitNodes, func(cur inspector.Cursor) bool {
		switch n := cur.Node().(type) {
		case *ast.FuncLit:
			return false
		case *ast.AssignStmt:
			for _, lhs := range n.Lhs {
				t |= p.storeTraits(f, lhs)
			}
		case *ast.IncDecStmt:
			t |= p.storeTraits(f, n.X)
		case *ast.ForStmt, *ast.RangeStmt:
			if t&Repeats == 0 && p.mayRetry(cur, table) {
				t |= Repeats
			}
		case *ast.BranchStmt:
			if n.Tok == token.GOTO {
				t |= Repeats
			}
		}
		return true
	})
	return t
}

func (p *Program) storeTraits(f *callgraph.Func, lhs ast.Expr) Traits {
	switch lhs := lhs.(type) {
	case *ast.Ident:
		return 0
	case *ast.SelectorExpr:
		if name := lhs.Sel.Name; name == "ResourceVersion" || name == "ObjectMeta" {
			return changes | SetsVersion
		}
	}
	if kube.IsObject(p.pkg.Info.TypeOf(lhs)) {
		return changes | SetsVersion
	}
	return changes | p.throughOperand(f, lhs)
}

func (p *Program) throughOperand(f *callgraph.Func, e ast.Expr) Traits {
	if path, ok := access.Of(p.pkg.Info, e); ok && slices.Contains(f.Operands, path.Var) {
		return stores
	}
	return 0
}

func (p *Program) callTraits(call *callgraph.Call, table *summary.Table[Traits]) Traits {
	if t, known := p.libraryTraits(call); known {
		return t
	}
	var t Traits
	if r, ok := p.retrier(call); ok {
		t = Repeats | CallsUnknown
		if r.Kind == kube.OnConflict {
			t |= TestsConflict
		}
	}
	if !call.Complete || call.Param != nil {
		t |= changes
		if call.Receiver() == nil || p.passes(call, kube.IsObject) {
			t |= CallsUnknown
		}
	}
	for _, target := range call.List {
		callee, read := table.Of(target)
		t |= callee & inherited
		switch {
		case call.Param != nil:
		case !read:
			t |= changes
			if !kube.IsLibrary(target.Obj.Pkg()) && p.passes(call, kube.IsObject) {
				t |= CallsUnknown
			}
		case callee&(Repeats|TestsConflict) != 0 && (p.passes(call, gotype.IsFunc) || p.passes(call, kube.IsObject)):
			t |= handsOn
		}
		if callee&TestsConflict != 0 && p.passes(call, kube.IsError) {
			t |= TestsConflict
		}
		if callee&stores != 0 {
			t |= p.givesOperand(call)
		}
	}
	return t | p.argumentTraits(call, table)
}

// argumentTraits are those of the functions that the call is given by name.
func (p *Program) argumentTraits(call *callgraph.Call, table *summary.Table[Traits]) (t Traits) {
	for _, arg := range call.Expr.Args {
		if _, literal := arg.(*ast.FuncLit); literal || !gotype.IsFunc(p.pkg.Info.TypeOf(arg)) {
			continue
		}
		for _, target := range p.pkg.Resolve(arg).List {
			passed, _ := table.Of(target)
			t |= passed & inherited
			if op := kube.Lookup(target.Obj).Request; op.Verb.Writes() {
				t |= Requests | Writes
			}
		}
	}
	return t
}

func (p *Program) libraryTraits(call *callgraph.Call) (Traits, bool) {
	if op, ok := p.request(call); ok {
		if op.Verb.Writes() {
			return Requests | Writes | changes, true
		}
		if op.Client == kube.Runtime {
			return Requests | SetsVersion | changes, true
		}
		return Requests, true
	}
	if _, method := kube.QueueOp(p.pkg.Info, call.Expr); method == "Get" {
		return dequeues, true
	}
	if a := kube.Lookup(call.Callee).Accessor; a.Sets && a.Field == "ResourceVersion" {
		return changes | SetsVersion, true
	}
	switch kube.Lookup(call.Callee).Object {
	case kube.GetsAndUpdates, kube.GetsAndPatches:
		return Requests | Writes | changes, true
	case kube.CopiesInto:
		return changes | SetsVersion, true
	case kube.ReturnsCopy:
		return 0, true
	}
	if role := errorRole(call); role == kube.TestsConflict || role == kube.GivesReason || role == kube.GivesStatus {
		return TestsConflict, true
	}
	if len(kube.Lookup(call.Callee).Mutates) > 0 {
		return changes | p.givesOperand(call), true
	}
	return 0, kube.Lookup(call.Callee).Computes()
}

func (p *Program) givesOperand(call *callgraph.Call) (t Traits) {
	for _, arg := range call.ReceiverAndArgs() {
		t |= p.throughOperand(call.In, arg)
	}
	return t
}

func (p *Program) passes(call *callgraph.Call, is func(types.Type) bool) bool {
	return slices.ContainsFunc(call.ReceiverAndArgs(), func(arg ast.Expr) bool { return is(p.pkg.Info.TypeOf(arg)) })
}

// matters reports whether a retry must be followed into f, or may treat a
// call of it as one step.
func (p *Program) matters(f *callgraph.Func) bool {
	if f.Generated {
		return false
	}
	if f.Obj == nil || p.traits.Func(f)&(Requests|SetsVersion|CallsUnknown|TestsConflict) != 0 || p.movesCollection(f) {
		return true
	}
	var takesObject bool
	for _, v := range f.Operands {
		if carriesErrors(v.Type()) || gotype.IsFunc(v.Type()) {
			return true
		}
		takesObject = takesObject || holdsObject(v.Type())
	}
	for v := range f.Sig.Results().Variables() {
		if t := v.Type(); isFollowed(t) && (takesObject || kube.IsObject(t) || !isStruct(gotype.Deref(t))) {
			return true
		}
	}
	return f.Sig.Variadic() && f.Sig.Results().Len() == 1 && kube.IsError(f.Sig.Results().At(0).Type())
}

// movesCollection reports whether f may be a getter or a setter of an object's map or list.
func (p *Program) movesCollection(f *callgraph.Func) bool {
	has := func(sort Sort) bool {
		return slices.ContainsFunc(f.Operands, func(v *types.Var) bool { return sortOf(v.Type()) == sort })
	}
	if len(f.Operands) > 3 || !has(Object) {
		return false
	}
	if results := f.Sig.Results(); results.Len() > 0 {
		return results.Len() == 1 && sortOf(results.At(0).Type()) == Collection
	}
	return has(Collection) && p.traits.Func(f)&stores != 0
}
