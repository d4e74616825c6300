package cachemutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A fate is what code does with an object, other than to change it.
type fate uint8

const (
	seen fate = 1 << iota // something may look at more than its name
	sent                  // it goes to the API server
	kept                  // it stays where other functions may find it
)

// about returns what f, the fate of something that may share memory with an
// object, says about the object. To send one of another kind is not to send it.
func (f fate) about(object, other types.Type) fate {
	concrete := func(t types.Type) bool { return kube.IsObject(t) && !types.IsInterface(t) }
	if concrete(object) && concrete(other) && kube.TypeName(object) != kube.TypeName(other) {
		return f &^ sent
	}
	return f
}

// fateFrom returns what the uses from pos on do with v, and with its aliases.
func (vars *variables) fateFrom(v *types.Var, pos token.Pos) fate {
	var all fate
	aliases := vars.aliases(v)
	for _, alias := range aliases {
		if alias.Kind() == types.ResultVar {
			all |= seen
		}
		for _, u := range vars.uses[alias] {
			// A literal may run later than it is written.
			if u.name.Node().Pos() >= pos || vars.Enclosing(u.name).Cursor.Node().Pos() > max(alias.Pos(), vars.decl.Node().Pos()) {
				all |= vars.fateOf(u, aliases).about(v.Type(), alias.Type())
			}
		}
	}
	return all
}

// aliases returns v and the declaration's own variables that may get memory from it.
func (vars *variables) aliases(v *types.Var) []*types.Var {
	return slices.DeleteFunc(vars.reach([]*use{{into: []*types.Var{v}}}, nil), func(alias *types.Var) bool {
		own := vars.decl.Node().Pos() < alias.Pos() && alias.Pos() < vars.decl.Node().End() && !slices.Contains(vars.FuncAt(vars.decl.Node()).Operands, alias)
		return alias != v && !own
	})
}

// fateOf returns what one use does with an object that has the given aliases.
func (vars *variables) fateOf(u *use, aliases []*types.Var) fate {
	if vars.readsIdentity(u) {
		return 0
	}
	var all fate
	for cur := range u.name.Enclosing() { // the calls that it passes through
		if kind := cur.ParentEdgeKind(); (kind == edge.CallExpr_Args || kind == edge.CallExpr_Fun) && refers(vars.Info.TypeOf(cur.Node().(ast.Expr))) {
			all |= vars.fateInCall(cur).about(u.variable.Type(), vars.Info.TypeOf(cur.Node().(ast.Expr)))
			if cur == u.whole && !u.escapes {
				return all
			}
		}
		if cur == u.whole {
			break
		}
	}
	switch kind := u.whole.ParentEdgeKind(); {
	case kind == edge.SendStmt_Value, slices.ContainsFunc(u.into, func(v *types.Var) bool { return !slices.Contains(aliases, v) }):
		return all | seen | kept
	case kind == edge.RangeStmt_X, kind == edge.ExprStmt_X, len(u.into) > 0, vars.servesChange(u, aliases):
		return all
	}
	return all | seen
}

// readsIdentity reports whether u is such as pod.Name, which a copy has too.
func (vars *variables) readsIdentity(u *use) bool {
	selected, ok := u.whole.Node().(*ast.SelectorExpr)
	return ok && selected.X == u.name.Node() && kube.IsIdentity(vars.Info.Uses[selected.Sel])
}

// servesChange reports whether u is in an assignment to the object, or in the
// condition of an if statement that holds nothing else.
func (vars *variables) servesChange(u *use, aliases []*types.Var) bool {
	changes := func(e ast.Expr) bool {
		return inner(vars.Info, e) != nil && slices.Contains(aliases, base(vars.Info, e))
	}
	for cur := range u.whole.Enclosing() {
		stmt, ok := cur.Node().(ast.Stmt)
		if !ok {
			continue
		}
		if guard, ok := stmt.(*ast.IfStmt); ok && len(guard.Body.List) == 1 {
			stmt = guard.Body.List[0]
		}
		switch stmt := stmt.(type) {
		case *ast.AssignStmt:
			return !slices.ContainsFunc(stmt.Lhs, func(e ast.Expr) bool { return !changes(e) })
		case *ast.IncDecStmt:
			return changes(stmt.X)
		}
		break
	}
	return false
}

// fateInCall returns what a call does with an argument, or with the receiver in its Fun.
func (vars *variables) fateInCall(operand inspector.Cursor) fate {
	c := vars.CallAt(operand.Parent().Node().(*ast.CallExpr))
	if c == nil {
		return 0 // a conversion
	}
	i := 0
	if operand.ParentEdgeKind() == edge.CallExpr_Args {
		if i = operand.ParentEdgeIndex(); c.Receiver() != nil {
			i++
		}
	}
	fn, declared := c.Callee.(*types.Func)
	switch op := kube.Lookup(c.Callee).Request; {
	case op.Verb.Writes() && op.Verb != kube.Delete && kube.IsObject(vars.Info.TypeOf(operand.Node().(ast.Expr))):
		return seen | sent
	case op.Verb != 0:
		return seen
	case c.Complete && len(c.List) == 1 && c.List[0].Func != nil:
		if c.List[0].Bound && c.Receiver() == nil {
			i++
		}
		return vars.fateOfOperand(c.List[0].Func, i)
	case slices.Contains([]string{"append", "clear", "delete"}, kube.Name(c.Callee)), kube.Lookup(fn).Changes(i):
		return 0
	case declared && len(kube.Lookup(fn).Aliases) > 0 && vars.carries(operand):
		return 0 // it depends on what becomes of the result
	case declared && i > 0 && (kube.Lookup(fn).Keeps || c.Receiver() != nil && !kube.IsLibrary(fn.Pkg()) && fn.Signature().Results().Len() == 0):
		return seen | kept
	}
	return seen
}

// fateOfOperand returns what fn does with its operand i.
func (x *declarations) fateOfOperand(fn *callgraph.Func, i int) fate {
	if len(fn.Operands) == 0 {
		return seen
	}
	v := fn.Operands[min(i, len(fn.Operands)-1)]
	all, known := x.fates[v]
	if !known {
		x.fates[v] = 0 // for a recursion
		all = x.variablesOf(fn).fateFrom(v, token.NoPos)
		x.fates[v] = all
	}
	return all
}

// keepsResult reports whether a getter also leaves what it returns in a field or a package variable.
func (x *declarations) keepsResult(getter *callgraph.Func) bool {
	return slices.ContainsFunc(getter.Returns, func(ret *ast.ReturnStmt) bool {
		if len(ret.Results) == 0 {
			return false
		}
		v := base(x.Info, ret.Results[0])
		return v != nil && (v.Kind() != types.LocalVar && v.Kind() != types.ResultVar || x.variablesOf(getter).fateFrom(v, token.NoPos)&kept != 0)
	})
}
