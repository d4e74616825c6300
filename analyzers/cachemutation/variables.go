package cachemutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A use is a place where a declaration reads one of its variables.
type use struct {
	name     inspector.Cursor
	variable *types.Var
	// whole is the largest expression around name that may share memory with
	// the variable, and escapes says that it outlives the statement.
	whole   inspector.Cursor
	escapes bool
	// into are the variables that whole is assigned to.
	into []*types.Var
}

// declarations holds what has been worked out about a package's declarations.
type declarations struct {
	*callgraph.Package
	decls map[*callgraph.Func]*variables
	fates map[*types.Var]fate
}

func newDeclarations(pkg *callgraph.Package) *declarations {
	return &declarations{pkg, map[*callgraph.Func]*variables{}, map[*types.Var]fate{}}
}

// variablesAt returns the variables of the declaration around n, or nil.
func (x *declarations) variablesAt(n ast.Node) *variables {
	at, _ := x.Root.FindByPos(n.Pos(), n.End())
	if fn := x.Enclosing(at); fn != nil {
		return x.variablesOf(fn)
	}
	return nil
}

func (x *declarations) variablesOf(fn *callgraph.Func) *variables {
	decl := fn.Outermost()
	if x.decls[decl] == nil {
		x.decls[decl] = x.indexVariables(decl.Cursor)
	}
	return x.decls[decl]
}

// variables lists how the variables of one declaration pass memory on.
type variables struct {
	*declarations
	decl    inspector.Cursor
	uses    map[*types.Var][]*use
	hasGoto bool
}

func (x *declarations) indexVariables(decl inspector.Cursor) *variables {
	vars := &variables{declarations: x, decl: decl, uses: map[*types.Var][]*use{}}
	for cur := range decl.Preorder((*ast.Ident)(nil), (*ast.BranchStmt)(nil)) {
		switch n := cur.Node().(type) {
		case *ast.BranchStmt:
			vars.hasGoto = vars.hasGoto || n.Tok == token.GOTO
		case *ast.Ident:
			if v, ok := x.Info.Uses[n].(*types.Var); ok && !v.IsField() && cur.ParentEdgeKind() != edge.AssignStmt_Lhs {
				u := vars.trace(cur)
				u.variable = v
				vars.uses[v] = append(vars.uses[v], u)
			}
		}
	}
	return vars
}

// trace follows the value of an expression outwards to where it ends up.
func (vars *variables) trace(start inspector.Cursor) *use {
	u := &use{name: start, whole: start}
	for vars.carries(u.whole) {
		u.whole = u.whole.Parent()
	}
	if !refers(vars.Info.TypeOf(u.whole.Node().(ast.Expr))) {
		return u
	}
	var targets []ast.Expr
	switch parent := u.whole.Parent().Node().(type) {
	case *ast.AssignStmt:
		if u.whole.ParentEdgeKind() == edge.AssignStmt_Rhs {
			targets = vars.aliased(start, assigned(parent.Lhs, len(parent.Rhs), u.whole.ParentEdgeIndex()))
			u.into = vars.clauseVariables(u.whole.Parent())
		}
	case *ast.ValueSpec:
		for _, name := range assigned(parent.Names, len(parent.Values), u.whole.ParentEdgeIndex()) {
			targets = append(targets, name)
		}
	case *ast.RangeStmt:
		targets = []ast.Expr{parent.Key, parent.Value}
	case *ast.CallExpr:
		u.escapes = u.whole.Parent().ParentEdgeKind() == edge.GoStmt_Call || u.whole.Parent().ParentEdgeKind() == edge.DeferStmt_Call
		if literal, ok := parent.Fun.(*ast.FuncLit); ok && u.whole.ParentEdgeKind() == edge.CallExpr_Args {
			params := vars.FuncAt(literal).Operands
			u.into = append(u.into, params[min(u.whole.ParentEdgeIndex(), len(params)-1)])
		}
	case *ast.SendStmt:
		u.escapes = true
	}
	for _, target := range targets {
		if v := base(vars.Info, target); v != nil && refers(vars.Info.TypeOf(target)) {
			u.into = append(u.into, v)
		}
	}
	u.escapes = u.escapes || len(u.into) > 0
	return u
}

func assigned[T any](lhs []T, values, i int) []T {
	if len(lhs) == values {
		return lhs[i : i+1]
	}
	return lhs
}

// aliased narrows the variables that a call's results go to, if arg is an
// argument of a library function that is known to return it.
func (vars *variables) aliased(arg inspector.Cursor, results []ast.Expr) []ast.Expr {
	if len(results) < 2 || arg.ParentEdgeKind() != edge.CallExpr_Args || arg.Parent().ParentEdgeKind() != edge.AssignStmt_Rhs {
		return results
	}
	if fn, ok := typeutil.Callee(vars.Info, arg.Parent().Node().(*ast.CallExpr)).(*types.Func); ok && fn.Signature().Recv() == nil {
		for _, alias := range kube.Lookup(fn).Aliases {
			if alias.Operand == arg.ParentEdgeIndex() {
				return results[alias.Result : alias.Result+1]
			}
		}
	}
	return results
}

// clauseVariables returns the variables that a type switch declares, given its guard.
func (vars *variables) clauseVariables(guard inspector.Cursor) (declared []*types.Var) {
	if guard.ParentEdgeKind() == edge.TypeSwitchStmt_Assign {
		for _, clause := range guard.Parent().Node().(*ast.TypeSwitchStmt).Body.List {
			if v, ok := vars.Info.Implicits[clause].(*types.Var); ok {
				declared = append(declared, v)
			}
		}
	}
	return declared
}

// carries reports whether the expression around cur may share memory with it.
func (vars *variables) carries(cur inspector.Cursor) bool {
	switch cur.ParentEdgeKind() {
	case edge.ParenExpr_X, edge.SelectorExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.StarExpr_X, edge.TypeAssertExpr_X, edge.UnaryExpr_X:
		return true
	case edge.KeyValueExpr_Value, edge.CompositeLit_Elts:
		_, pair := cur.Node().(*ast.KeyValueExpr)
		return pair || refers(vars.Info.TypeOf(cur.Node().(ast.Expr)))
	case edge.CallExpr_Fun, edge.CallExpr_Args:
		call := cur.Parent().Node().(*ast.CallExpr)
		fn, _ := typeutil.Callee(vars.Info, call).(*types.Func)
		client := kube.Lookup(fn).IsRequest()
		return refers(vars.Info.TypeOf(cur.Node().(ast.Expr))) && refers(vars.Info.TypeOf(call)) &&
			!client && (fn == nil || kube.Lookup(fn).Copy != kube.Deep)
	}
	return false
}

// refers reports whether a value of type t may point into an API object. The
// guard of a type switch has no type, and may.
func refers(t types.Type) bool {
	if t == nil {
		return true
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(u.Variables()), func(v *types.Var) bool { return refers(v.Type()) })
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(v *types.Var) bool { return refers(v.Type()) })
	}
	return !kube.IsError(t) && !kube.IsContext(t)
}

// inner returns the expression that e is a part or a view of, or nil.
func inner(info *types.Info, e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	case *ast.UnaryExpr:
		return e.X
	case *ast.IndexExpr:
		return e.X
	case *ast.SliceExpr:
		return e.X
	case *ast.TypeAssertExpr:
		return e.X
	case *ast.SelectorExpr:
		if info.Selections[e] != nil {
			return e.X
		}
	case *ast.CallExpr:
		if info.Types[e.Fun].IsType() {
			return e.Args[0]
		}
		if fn, ok := typeutil.Callee(info, e).(*types.Func); ok && len(e.Args) == 0 && len(kube.Lookup(fn).Aliases) > 0 {
			return inner(info, e.Fun)
		}
	}
	return nil
}

// base returns the variable that e starts from, or nil.
func base(info *types.Info, e ast.Expr) *types.Var {
	for inner(info, e) != nil {
		e = inner(info, e)
	}
	name, _ := e.(*ast.Ident)
	v, _ := info.ObjectOf(name).(*types.Var)
	return v
}

// reach returns the variables that may get memory from those of start, nearest
// first. Unless follow is nil, it goes on only from the uses that follow accepts.
func (vars *variables) reach(start []*use, follow func(*use) bool) []*types.Var {
	var reached []*types.Var
	visited := map[*types.Var]bool{}
	for work := slices.Clip(start); len(work) > 0; work = work[1:] {
		for _, v := range work[0].into {
			if visited[v] {
				continue
			}
			visited[v], reached = true, append(reached, v)
			for _, u := range vars.uses[v] {
				if follow == nil || follow(u) {
					work = append(work, u)
				}
			}
		}
	}
	return reached
}
