package callgraph

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A Func is a declared function or a function literal.
type Func struct {
	Index int         // in [Package.Funcs]
	Obj   *types.Func // nil for a literal
	// Name is "Name" or "Type.Method". A literal has that of its declaration.
	Name   string
	Cursor inspector.Cursor
	Body   *ast.BlockStmt
	Sig    *types.Signature
	// Operands are the receiver, if any, and the parameters.
	Operands []*types.Var
	// Captured are the variables of the functions around a literal that it uses.
	Captured        []*types.Var
	Parent          *Func // the function around a literal, or nil
	Test, Generated bool  // the kind of file

	// Literals, Calls and Returns leave out those of nested literals.
	Literals []*Func
	Calls    []*Call
	Returns  []*ast.ReturnStmt
	// Callers are the calls that name a declared function, tests' included.
	Callers []*Call
	// Cycle is shared by the functions that may call each other; it is 0 for
	// one that cannot call itself.
	Cycle int

	pkg     *Package
	callees []*Func
	jumps   bool // it has a goto
}

// Outermost returns the declaration, or package-level literal, that f is in.
func (f *Func) Outermost() *Func {
	for f.Parent != nil {
		f = f.Parent
	}
	return f
}

// A Call is a call of a function or a builtin.
type Call struct {
	Expr   *ast.CallExpr
	Cursor inspector.Cursor
	In     *Func
	// Callee is the function, method, builtin, variable or field that the call
	// names, or nil. Ask the library table about it before looking at Targets.
	Callee types.Object
	Targets
	// Given holds the targets of each argument that is a func.
	Given     []Targets
	Go, Defer bool

	pkg *Package
}

// Operands returns the expressions that the call gives to the operands of t,
// one for each. It holds nil where there is no single such expression: for a
// variadic parameter without "...", a tuple, or a receiver bound earlier.
func (c *Call) Operands(t Target) []ast.Expr {
	info := c.pkg.Info
	sig, ok := info.TypeOf(c.Expr.Fun).Underlying().(*types.Signature)
	if !ok {
		return c.Expr.Args
	}
	operands := make([]ast.Expr, sig.Params().Len())
	if len(c.Expr.Args) != 1 || !isTuple(info.TypeOf(c.Expr.Args[0])) {
		copy(operands, c.Expr.Args)
	}
	if sig.Variadic() && !c.Expr.Ellipsis.IsValid() {
		operands[len(operands)-1] = nil
	}
	if t.Bound {
		operands = slices.Insert(operands, 0, c.Receiver())
	}
	return operands
}

// Receiver returns x for a call x.m() of a method, or nil.
func (c *Call) Receiver() ast.Expr {
	if sel, ok := ast.Unparen(c.Expr.Fun).(*ast.SelectorExpr); ok {
		if s := c.pkg.Info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
			return sel.X
		}
	}
	return nil
}

// Only returns the one function of this package that the call is known to run,
// or nil. The call may be nil.
func (c *Call) Only() *Func {
	if c == nil || !c.Complete || len(c.List) != 1 {
		return nil
	}
	return c.List[0].Func
}

func isTuple(t types.Type) bool {
	_, ok := t.(*types.Tuple)
	return ok
}

// NameOf returns "Name" or "Type.Method" for use in a message.
func NameOf(obj types.Object) string {
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		if named, ok := types.Unalias(gotype.Deref(fn.Signature().Recv().Type())).(*types.Named); ok {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	return obj.Name()
}

// noReturn marks a function that ends in a panic or an exit on every path.
type noReturn struct{}

func (*noReturn) AFact()         {}
func (*noReturn) String() string { return "noReturn" }

func (p *Package) findNoReturns() {
	for _, f := range p.order {
		if f.Obj == nil || len(f.Returns) > 0 || len(f.Body.List) == 0 ||
			slices.ContainsFunc(f.Calls, func(c *Call) bool { return c.Defer }) { // it may recover
			continue
		}
		if last, ok := f.Body.List[len(f.Body.List)-1].(*ast.ExprStmt); ok {
			if call, ok := last.X.(*ast.CallExpr); ok && p.NeverReturns(call) {
				p.noReturns[f.Obj] = true
				p.pass.ExportObjectFact(f.Obj, new(noReturn))
			}
		}
	}
}

// NeverReturns reports whether a call ends in a panic or an exit for certain.
func (p *Package) NeverReturns(e *ast.CallExpr) bool {
	call := p.calls[e]
	if call == nil || call.Callee == nil {
		return false
	}
	if fn, ok := call.Callee.(*types.Func); ok && p.Owns(fn.Pkg()) {
		return p.noReturns[fn.Origin()]
	}
	return p.Library.NeverReturns(call.Callee)
}

// Escapes reports whether a declared function is used as a value, so that
// [Func.Callers] may not be all that call it.
func (f *Func) Escapes() bool { return f.pkg.escapes[f.Obj] }

// Mentions returns the uses of a declared function that are none of its Callers,
// tests' included: it is taken as a value, or gives a package's variable its value.
func (f *Func) Mentions() []*ast.Ident { return f.pkg.mentions[f.Obj] }

// MayImplement reports whether f is a method whose signature may be asked for
// by an interface: it is exported, or one of the package has a method of its name.
func (f *Func) MayImplement() bool {
	return f.Sig.Recv() != nil && (f.Obj.Exported() || f.pkg.required[f.Obj.Name()])
}

// IsTestEntry reports whether only package testing calls f.
func (f *Func) IsTestEntry() bool {
	return f.Test && f.Sig.Recv() == nil && len(f.Operands) == 1 && len(f.Callers) == 0 && f.Sig.Results().Len() == 0
}

// HasGoto reports whether f has a goto outside its literals.
func (f *Func) HasGoto() bool { return f.jumps }
