package ir

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

func (b *builder) statements(scope ast.Node, list []ast.Stmt) {
	outerScope, outerLoop := b.scope, b.loop
	b.scope = scope
	for _, s := range list {
		// A loop made of a label ends with its last goto.
		if b.loop != outerLoop && b.loop.end <= s.Pos() {
			b.loop = b.loop.Parent
			b.enter(new(Block))
		}
		b.statement(s, nil)
	}
	if b.scope = outerScope; b.loop != outerLoop {
		b.loop = outerLoop
		b.enter(new(Block))
	}
}

func (b *builder) statement(s ast.Stmt, label types.Object) {
	switch s := s.(type) {
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			b.assignAll(s, s.Lhs, b.values(s.Rhs, len(s.Lhs)))
		} else {
			b.update(s, s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, b.expr(s.Rhs[0]))
		}
	case *ast.IncDecStmt:
		one := &Const{expr{typ: b.typeOf(s.X)}, constant.MakeInt64(1)}
		b.update(s, s.X, s.Tok-token.INC+token.ADD, one)
	case *ast.DeclStmt:
		b.declaration(s.Decl.(*ast.GenDecl))
	case *ast.ExprStmt:
		for _, v := range b.results(s.X) {
			b.discard(s, v)
		}
	case *ast.SendStmt:
		b.emit(&Send{Chan: b.expr(s.Chan), Value: b.expr(s.Value)}, s)
	case *ast.GoStmt:
		b.goStmt(s)
	case *ast.DeferStmt:
		b.deferStmt(s)
	case *ast.ReturnStmt:
		b.ret(s, b.values(s.Results, b.Source.Sig.Results().Len()))
	case *ast.BlockStmt:
		b.statements(s, s.List)
	case *ast.IfStmt:
		b.ifStmt(s)
	case *ast.ForStmt:
		b.forStmt(s, label)
	case *ast.RangeStmt:
		b.rangeStmt(s, label)
	case *ast.SwitchStmt:
		b.switchStmt(s, label)
	case *ast.TypeSwitchStmt:
		b.typeSwitchStmt(s, label)
	case *ast.SelectStmt:
		b.selectStmt(s, label)
	case *ast.LabeledStmt:
		b.labeledStmt(s)
	case *ast.BranchStmt:
		b.branchStmt(s)
	}
}

func (b *builder) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		values := b.values(spec.Values, len(spec.Names))
		var names []ast.Expr
		for _, name := range spec.Names {
			if names = append(names, name); len(spec.Values) == 0 {
				values = append(values, zero(b.typeOf(name)))
			}
		}
		b.assignAll(spec, names, values)
	}
}

// assignAll assigns the values, all at once.
func (b *builder) assignAll(syntax ast.Node, lhs []ast.Expr, values []Value) {
	places := make([]Value, len(lhs))
	for i, e := range lhs {
		if isBlank(e) {
			continue
		}
		places[i] = b.expr(e)
		if slices.ContainsFunc(places[:i], func(earlier Value) bool { return mayChange(earlier, values[i]) }) {
			values[i] = b.save(syntax, values[i])
		}
	}
	for i, place := range places {
		if place == nil {
			b.discard(syntax, values[i])
			continue
		}
		name, _ := lhs[i].(*ast.Ident)
		b.assign(syntax, place, values[i]).Declares = b.info.Defs[name] != nil
	}
}

// mayChange reports whether a store into place may change the value v.
func mayChange(place, v Value) bool {
	variable, plain := place.(*Local)
	if !plain {
		return place != nil
	}
	for part := range Parts(v) {
		if use, ok := part.(*Local); ok && use.Var == variable.Var {
			return true
		}
	}
	return false
}

// discard evaluates a value that nothing uses, since that may still panic.
func (b *builder) discard(syntax ast.Node, v Value) {
	if saved, ok := b.save(syntax, v).(*Local); ok {
		saved.Var.Unused = true
	}
}

// update lowers x += y and its like.
func (b *builder) update(s ast.Stmt, x ast.Expr, operator token.Token, y Value) {
	place := b.expr(x)
	next := op(Arithmetic, place.Type(), nil, place, y)
	next.Token = operator
	b.assign(s, place, next)
}

func (b *builder) ret(syntax ast.Node, values []Value) {
	results := b.Source.Sig.Results()
	switch named := results.Len() > 0 && results.At(0).Name() != ""; {
	case named && (values == nil || b.current.pending != nil):
		for i := range values {
			if len(values) > 1 {
				values[i] = b.save(syntax, values[i])
			}
		}
		variables := make([]Value, results.Len())
		for i := range variables {
			if variables[i] = local(b.variable(results.At(i)), nil); values != nil {
				b.assign(syntax, variables[i], values[i])
			}
		}
		values = variables
	case len(values) < results.Len(): // the end of a body that cannot be reached
		b.jump()
		return
	case b.current.pending != nil:
		for i := range values {
			values[i] = b.save(syntax, values[i])
		}
	}
	b.runDeferred(syntax)
	b.emit(&Return{Results: values}, syntax)
	b.jump()
}

func (b *builder) deferStmt(s *ast.DeferStmt) {
	call := b.prepare(s.Call)
	if method, ok := call.Func.(*FuncValue); ok && method.Recv != nil {
		method.Recv = b.save(s, method.Recv)
	} else if call.Func != nil {
		call.Func = b.save(s, call.Func)
	}
	for i, arg := range call.Args {
		call.Args[i] = b.save(s, arg)
	}
	call.Mode = Deferred
	b.resolve(call)
	call.place(b.current, s.Call)
	b.calls[s.Call] = call
	d := &Defer{Call: call, scope: b.scope}
	b.emit(d, s)
	b.current.pending = append(slices.Clip(b.current.pending), d)
}

func (b *builder) runDeferred(ret ast.Node) {
	for _, d := range slices.Backward(b.current.pending) {
		run := func() { b.run(new(*d.Call), d.Call.syntax) }
		if d.scope.Pos() <= ret.Pos() && ret.End() <= d.scope.End() {
			run()
		} else {
			b.when(d.syntax, unknown(boolType), run)
		}
	}
}

func (b *builder) typeOf(e ast.Expr) types.Type {
	if t := b.info.TypeOf(e); t != nil {
		return gotype.First(t)
	}
	return invalidType
}

func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}
