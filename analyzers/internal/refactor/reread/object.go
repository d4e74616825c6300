package reread

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// An object is the variable to read again, and its way to the retry.
type object struct {
	root *types.Var
	// copies are the variables from the one that is sent back to root, each made from the next.
	copies []*types.Var
	// source is the statement that fills root; it is not valid for a parameter
	// or a range variable. read is set if that statement reads from the server.
	source inspector.Cursor
	read   *callgraph.Call
	// between are the statements that run from there to the retry, and the
	// expressions that decide whether it is reached, in order.
	between []inspector.Cursor
}

// variable returns the local that e is, or is the address or the pointee of.
func (j *job) variable(e ast.Expr) *types.Var {
	if path, ok := access.Of(j.info, e); ok && path.Fields == "" && path.Var.Kind() != types.PackageVar {
		return path.Var
	}
	return nil
}

// copied returns the variable that e is or is a copy of.
func (j *job) copied(e ast.Expr) *types.Var {
	if call, ok := access.Bare(j.info, e).(*ast.CallExpr); ok {
		c := j.p.CallAt(call)
		if c == nil || c.Receiver() == nil || c.Callee.Name() != "DeepCopy" && c.Callee.Name() != "DeepCopyObject" {
			return nil
		}
		e = c.Receiver()
	}
	if v := j.variable(e); v != nil && kube.IsObject(v.Type()) {
		return v
	}
	return nil
}

// edited returns the variable of which e makes another version, as in withLabel(pod), or nil.
func (j *job) edited(e ast.Expr, t types.Type) *types.Var {
	call, ok := e.(*ast.CallExpr)
	if !ok || j.p.CallAt(call) == nil || !types.Identical(j.firstResult(call), t) || j.effectsOf(j.p.CallAt(call).Cursor).risk == once {
		return nil
	}
	versions := slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool { return !types.Identical(j.info.TypeOf(arg), t) })
	if len(versions) != 1 {
		return nil
	}
	return j.copied(versions[0])
}

// firstResult returns the type of a call's value, or of the first of several.
func (j *job) firstResult(call *ast.CallExpr) types.Type {
	if results, ok := j.info.TypeOf(call).(*types.Tuple); ok && results.Len() > 0 {
		return results.At(0).Type()
	}
	return j.info.TypeOf(call)
}

// sentVars follows the object that is sent back through its copies.
func (j *job) sentVars() []*types.Var {
	var vars []*types.Var
	for v := j.copied(j.sent); v != nil && !slices.Contains(vars, v); {
		vars = append(vars, v)
		stores := j.p.Stores(v)
		if v.Kind() != types.LocalVar || len(stores) == 0 || stores[0].Value == nil {
			break
		}
		v = cmp.Or(j.copied(stores[0].Value), j.edited(stores[0].Value, v.Type()))
	}
	return vars
}

// findObject walks back from the retry to where the last of the copies is filled.
func (j *job) findObject(copies []*types.Var) bool {
	if len(copies) == 0 {
		return false
	}
	j.object = object{copies: copies, root: copies[len(copies)-1]}
	if !stmt.Declares(j.root, j.fn.Cursor) || stmt.Declares(j.root, j.attempt...) {
		return false
	}
	defer func() { slices.Reverse(j.between) }()
	for at := j.anchor; ; {
		for _, s := range slices.Backward(stmt.Before(at)) {
			if j.fills(s) {
				return j.acceptSource(s)
			}
			j.between = append(j.between, s)
		}
		for at = at.Parent(); !stmt.Listed(at) || isClause(at.Node()); at = at.Parent() {
			if at.Parent() == j.fn.Cursor {
				return j.callersLeaveUnchanged(j.fn, j.root, map[*types.Var]bool{})
			}
			if accepted, done := j.leave(at); done {
				return accepted
			}
		}
	}
}

func isClause(n ast.Node) bool {
	switch n.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}

// leave steps out of a part of a compound statement, and reports whether the walk ends there.
func (j *job) leave(part inspector.Cursor) (accepted, done bool) {
	around := part.Parent()
	switch s := around.Node().(type) {
	case *ast.IfStmt:
		j.between = append(j.between, around.ChildAt(edge.IfStmt_Cond, -1))
		if s.Init != nil {
			init := around.ChildAt(edge.IfStmt_Init, -1)
			if j.fills(init) {
				return j.acceptSource(init), true
			}
			j.between = append(j.between, init)
		}
	case *ast.RangeStmt:
		// Any other object would be written in each round, with that round's changes.
		return s.Value != nil && stmt.Var(j.info, s.Value) == j.root && j.untouched(s.X, part), true
	case *ast.ForStmt:
		return false, true
	case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		for id := range stmt.Vars(j.info, around) {
			if holder := stmt.Holding(id); holder == around || holder.Parent() == part {
				j.between = append(j.between, id) // a test that cannot be repeated
			}
		}
	}
	return false, false
}

// header returns the simple statement of s: its init statement if it is an if.
func header(s inspector.Cursor) inspector.Cursor {
	if n, ok := s.Node().(*ast.IfStmt); ok && n.Init != nil {
		return s.ChildAt(edge.IfStmt_Init, -1)
	}
	return s
}

// callOf returns the call that makes up the simple statement of s, or nil.
func (j *job) callOf(s inspector.Cursor) *callgraph.Call {
	var e ast.Expr
	switch n := header(s).Node().(type) {
	case *ast.AssignStmt:
		if len(n.Rhs) == 1 {
			e = n.Rhs[0]
		}
	case *ast.ExprStmt:
		e = n.X
	}
	if call, ok := e.(*ast.CallExpr); ok {
		return j.p.CallAt(call)
	}
	return nil
}

// readInto returns the variable that a statement fills from a client's or a lister's Get.
func (j *job) readInto(s inspector.Cursor) (v *types.Var, isRead bool) {
	call := j.callOf(s)
	if call == nil {
		return nil, false
	}
	op := kube.Lookup(call.Callee).Request
	if op.Verb != kube.Get {
		return nil, false
	}
	if op.Client == kube.Runtime {
		return j.variable(call.Expr.Args[op.Object]), true
	}
	if assign, ok := header(s).Node().(*ast.AssignStmt); ok {
		return stmt.Var(j.info, assign.Lhs[0]), true
	}
	return nil, true
}

// fills reports whether s gives root a new object, as opposed to one made from itself.
func (j *job) fills(s inspector.Cursor) bool {
	if v, _ := j.readInto(s); v == j.root {
		return true
	}
	if assign, ok := header(s).Node().(*ast.AssignStmt); ok {
		return slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return stmt.Var(j.info, e) == j.root }) &&
			!j.copiesItself(s) && j.edited(assign.Rhs[0], j.root.Type()) != j.root
	}
	return stmt.Declares(j.root, s)
}

func (j *job) copiesItself(s inspector.Cursor) bool {
	assign, ok := s.Node().(*ast.AssignStmt)
	return ok && assign.Tok == token.ASSIGN && len(assign.Lhs) == 1 && stmt.Var(j.info, assign.Lhs[0]) == j.root && j.copied(assign.Rhs[0]) == j.root
}

// acceptSource reports whether s yields the object as it is stored. Whatever a
// literal or an unknown function puts in it is a change that cannot be redone.
func (j *job) acceptSource(s inspector.Cursor) bool {
	j.source = s
	call := j.callOf(s)
	if call == nil {
		assign, ok := header(s).Node().(*ast.AssignStmt)
		return ok && len(assign.Rhs) == 1 && j.untouched(assign.Rhs[0], stmt.Holding(s).Parent(), s)
	}
	if op := kube.Lookup(call.Callee).Request; op.Verb != 0 {
		if op.Verb == kube.Get && op.Client != kube.Lister {
			j.read = call
		}
		return op.Verb == kube.Get
	}
	if !j.onlyReads(call) {
		return false
	}
	j.read = call
	return true
}

// onlyReads reports whether call runs a function of this package that gets an
// object from the server and changes nothing.
func (j *job) onlyReads(call *callgraph.Call) bool {
	helper, reads := call.Only(), 0
	if helper == nil {
		return false
	}
	for _, c := range helper.Calls {
		if op := kube.Lookup(c.Callee).Request; op.Verb == kube.Get && op.Client != kube.Lister {
			reads++
		} else if j.effectsOf(c.Cursor).risk != repeatable {
			return false
		}
	}
	return reads == 1 && helper.Sig.Results().Len() == 2 && len(j.effectsOf(helper.Cursor).changed) == 0
}

// untouched reports whether e leads into a variable that the function does not
// change, and does not use in scope apart from the given nodes.
func (j *job) untouched(e ast.Expr, scope inspector.Cursor, apart ...inspector.Cursor) bool {
	path, ok := access.Of(j.info, e)
	if !ok || j.effectsOf(j.fn.Cursor).changes(path.Var) {
		return false
	}
	for id, v := range stmt.Vars(j.info, scope) {
		if v == path.Var && !within(id, apart) && id.Node().Pos() < j.anchor.Node().End() && !j.identifies(id) {
			return false
		}
	}
	return true
}

// callersLeaveUnchanged reports whether no caller in sight builds or changes
// the object before it passes it as param.
func (j *job) callersLeaveUnchanged(fn *callgraph.Func, param *types.Var, seen map[*types.Var]bool) bool {
	index := slices.Index(fn.Operands, param)
	if index < 0 || seen[param] {
		return index >= 0
	}
	seen[param] = true
	for _, call := range fn.Callers {
		if call.In.Test && !fn.Test || call.In == fn || len(call.List) == 0 {
			continue
		}
		arg := call.Operands(call.List[0])[index]
		v := j.copied(arg)
		if v == nil {
			if _, ok := access.Of(j.info, arg); !ok {
				return false
			}
			continue
		}
		if j.prepares(call, v) || slices.Contains(call.In.Operands, v) && !j.callersLeaveUnchanged(call.In, v, seen) {
			return false
		}
	}
	return true
}

// prepares reports whether the caller changes v, or what v is a copy of, before the call.
func (j *job) prepares(call *callgraph.Call, v *types.Var) bool {
	for _, store := range j.p.Stores(v) {
		if store.Value == nil {
			continue
		}
		if other := j.copied(store.Value); other != nil && other.Pos() < v.Pos() && j.prepares(call, other) {
			return true
		}
		for n := range ast.Preorder(store.Value) {
			if literal, ok := n.(*ast.CompositeLit); ok && len(literal.Elts) > 0 && kube.IsObject(j.info.TypeOf(literal)) {
				return true
			}
		}
	}
	return slices.ContainsFunc(j.effectsOf(call.In.Outermost().Cursor).changed, func(c change) bool {
		return c.Var == v && c.at < call.Expr.Pos()
	})
}
