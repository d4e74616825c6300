package callgraph

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A Store is one place that gives a variable or a field a value.
type Store struct {
	// Value is nil where no expression says what is stored: in a range
	// clause, in x++ or x += y, and where the variable's address is taken.
	Value ast.Expr
	// Result says which of Value's results is stored, if it has several.
	Result int
	In     *Func // nil at package level
	Test   bool

	straight bool // see [isStraight]
}

// Stores returns what the package stores in a variable or field, in source
// order. A declaration without a value stores nothing, nor does passing an
// argument. The variable of a type switch's clause holds the switch's operand.
func (p *Package) Stores(v *types.Var) []Store { return p.stores[v.Origin()] }

// indexer walks one file.
type indexer struct {
	*Package
	in              *Func
	name            string // of the package-level declaration
	test, generated bool
	at              inspector.Cursor // the node that is being indexed
}

func (p *Package) index() {
	for file := range p.Root.Children() {
		syntax := file.Node().(*ast.File)
		x := indexer{
			Package:   p,
			test:      p.inTest(syntax.FileStart),
			generated: isGenerated(syntax),
		}
		x.walk(file)
	}
	for c := range p.Root.Preorder((*ast.InterfaceType)(nil)) {
		if iface, ok := p.Info.TypeOf(c.Node().(ast.Expr)).(*types.Interface); ok {
			for method := range iface.Methods() {
				p.required[method.Name()] = true
			}
		}
	}
	for _, f := range p.Funcs {
		for _, call := range f.Calls {
			if fn, ok := call.Callee.(*types.Func); ok && p.FuncOf(fn) != nil {
				p.FuncOf(fn).Callers = append(p.FuncOf(fn).Callers, call)
			}
		}
	}
}

// isGenerated makes an exception for cgo's output, which is the user's file.
func isGenerated(file *ast.File) bool {
	return ast.IsGenerated(file) && !strings.Contains(file.Comments[0].Text(), "cmd/cgo")
}

var indexed = []ast.Node{
	(*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.CallExpr)(nil), (*ast.ReturnStmt)(nil),
	(*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.CompositeLit)(nil), (*ast.RangeStmt)(nil),
	(*ast.IncDecStmt)(nil), (*ast.UnaryExpr)(nil), (*ast.TypeSwitchStmt)(nil), (*ast.SendStmt)(nil),
	(*ast.BranchStmt)(nil), (*ast.Ident)(nil),
}

func (x indexer) walk(root inspector.Cursor) {
	root.Inspect(indexed, func(cur inspector.Cursor) bool {
		x.at = cur
		switch n := cur.Node().(type) {
		case *ast.BranchStmt:
			x.in.jumps = x.in.jumps || n.Tok == token.GOTO
		case *ast.FuncDecl:
			if obj, ok := x.Info.Defs[n.Name].(*types.Func); ok && n.Body != nil {
				x.function(cur, obj, obj.Signature(), n.Body)
			}
			return false
		case *ast.FuncLit:
			if sig, ok := x.Info.TypeOf(n).(*types.Signature); ok {
				x.function(cur, nil, sig, n.Body)
			}
			return false
		case *ast.CallExpr:
			x.call(cur, n)
		case *ast.ReturnStmt:
			x.in.Returns = append(x.in.Returns, n)
		case *ast.Ident:
			x.ident(cur, n)
		case *ast.ValueSpec:
			if x.in == nil {
				x.name = n.Names[0].Name
			}
			for i, name := range n.Names {
				x.assign(name, i, len(n.Names), n.Values)
			}
		default:
			x.statement(n)
			x.noteElements(n)
		}
		return true
	})
}

func (x indexer) function(cur inspector.Cursor, obj *types.Func, sig *types.Signature, body *ast.BlockStmt) {
	f := &Func{
		Index: len(x.Funcs), Obj: obj, Cursor: cur, Body: body, Sig: sig,
		Parent: x.in, Test: x.test, Generated: x.generated, pkg: x.Package,
	}
	if obj != nil {
		x.name, x.byObject[obj] = NameOf(obj), f
	}
	if x.in != nil {
		x.in.Literals = append(x.in.Literals, f)
	}
	if sig.Recv() != nil {
		f.Operands = append(f.Operands, sig.Recv())
	}
	f.Operands = slices.AppendSeq(f.Operands, sig.Params().Variables())
	for _, v := range f.Operands {
		x.operands[v] = f
	}
	f.Name, x.byNode[cur.Node()] = x.name, f
	x.Funcs = append(x.Funcs, f)
	x.in = f
	x.walk(cur.Child(body))
}

func (x indexer) call(cur inspector.Cursor, e *ast.CallExpr) {
	if x.in == nil || x.Info.Types[e.Fun].IsType() {
		return
	}
	parent := cur.ParentEdgeKind()
	call := &Call{
		Expr: e, Cursor: cur, In: x.in, Callee: typeutil.Callee(x.Info, e),
		Go: parent == edge.GoStmt_Call, Defer: parent == edge.DeferStmt_Call, pkg: x.Package,
	}
	if len(e.Args) > 0 && x.passage(call) == Keeps {
		x.insert(call.Receiver(), e.Args[len(e.Args)-1])
	}
	x.calls[e] = call
	x.in.Calls = append(x.in.Calls, call)
}

// ident notes the declarations that importers may call through, the variables
// that literals capture, and the functions that are used as values.
func (x indexer) ident(cur inspector.Cursor, id *ast.Ident) {
	if obj := x.Info.Defs[id]; obj != nil {
		if obj.Exported() && isDynamic(obj) {
			x.declared = append(x.declared, obj)
		}
		return
	}
	used := x.Info.Uses[id]
	if v, ok := used.(*types.Var); ok && x.in != nil && x.in.capture(v) {
		x.unordered[v] = true
	}
	fn, ok := used.(*types.Func)
	if !ok || fn.Pkg() != x.Types {
		return
	}
	for slices.Contains([]edge.Kind{edge.SelectorExpr_Sel, edge.IndexExpr_X, edge.IndexListExpr_X, edge.ParenExpr_X}, cur.ParentEdgeKind()) {
		cur = cur.Parent()
	}
	called := cur.ParentEdgeKind() == edge.CallExpr_Fun
	if !called && !x.test {
		x.escapes[fn.Origin()] = true
	}
	if !called || x.in == nil {
		x.mentions[fn.Origin()] = append(x.mentions[fn.Origin()], id)
	}
}

func (x indexer) statement(n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		for i, lhs := range n.Lhs {
			if n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
				x.assign(lhs, i, len(n.Lhs), n.Rhs)
			} else {
				x.store(x.variable(lhs), nil, 0)
			}
		}
	case *ast.CompositeLit:
		x.literal(n)
	case *ast.RangeStmt:
		x.store(x.variable(n.Key), nil, 0)
		x.store(x.variable(n.Value), nil, 0)
	case *ast.IncDecStmt:
		x.store(x.variable(n.X), nil, 0)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			x.store(x.variable(n.X), nil, 0)
		}
	case *ast.TypeSwitchStmt:
		for _, clause := range n.Body.List {
			v, _ := x.Info.Implicits[clause].(*types.Var)
			x.store(v, gotype.Switched(n), 0)
		}
	}
}

func (x indexer) assign(lhs ast.Expr, i, of int, values []ast.Expr) {
	switch len(values) {
	case of:
		x.store(x.variable(lhs), values[i], 0)
	case 1:
		x.store(x.variable(lhs), values[0], i)
	}
}

func (x indexer) literal(lit *ast.CompositeLit) {
	t := x.Info.TypeOf(lit)
	if t == nil {
		return
	}
	fields, ok := gotype.Deref(t).Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, elt := range lit.Elts {
		if pair, ok := elt.(*ast.KeyValueExpr); ok {
			x.store(x.variable(pair.Key), pair.Value, 0)
		} else {
			x.store(fields.Field(i), elt, 0)
		}
	}
}

func (x indexer) store(v *types.Var, value ast.Expr, result int) {
	if v == nil {
		return
	}
	v = v.Origin()
	x.stores[v] = append(x.stores[v], Store{Value: value, Result: result, In: x.in, Test: x.test, straight: isStraight(v, x.at, x.in)})
	if value == nil {
		x.unordered[v] = true
	}
}

// variable returns the variable or field that e names, or nil.
func (p *Package) variable(e ast.Expr) *types.Var {
	v, _ := p.named(e).(*types.Var)
	return v
}

func (p *Package) named(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return p.Info.ObjectOf(e)
	case *ast.SelectorExpr:
		return p.Info.Uses[e.Sel]
	}
	return nil
}

// callOf is [Package.CallAt], also for a call that is in no function.
func (p *Package) callOf(e *ast.CallExpr) *Call {
	if call := p.calls[e]; call != nil {
		return call
	}
	if p.initializers[e] == nil {
		p.initializers[e] = &Call{Expr: e, Callee: typeutil.Callee(p.Info, e), pkg: p}
	}
	return p.initializers[e]
}

// Arguments returns what the package's calls give to a receiver or parameter,
// as in [Call.Operands]. It leaves out what tests give to other code.
func (p *Package) Arguments(v *types.Var) []ast.Expr {
	var args []ast.Expr
	for _, arg := range p.arguments(v) {
		args = append(args, arg)
	}
	return args
}

func (p *Package) arguments(v *types.Var) iter.Seq2[*Call, ast.Expr] {
	return func(yield func(*Call, ast.Expr) bool) {
		f := p.operands[v]
		if f == nil {
			return
		}
		i := slices.Index(f.Operands, v)
		for _, call := range f.Callers {
			operands := call.Operands(Target{Bound: call.Receiver() != nil})
			if i < len(operands) && (f.Test || !call.In.Test) && !yield(call, operands[i]) {
				return
			}
		}
	}
}
