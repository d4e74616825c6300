package ir

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// jumpTargets say where the jumps inside a statement lead. Any may be nil.
type jumpTargets struct {
	label                        types.Object
	breaks, continues, fallsInto *Block
	outer                        *jumpTargets
}

// body lowers the statements of a loop or a clause.
func (b *builder) body(scope ast.Node, list []ast.Stmt, targets jumpTargets) {
	targets.outer = b.targets
	b.targets = &targets
	b.statements(scope, list)
	b.ends(scope)
	b.targets = targets.outer
}

// ends notes that the current block ends with a jump that has no instruction.
func (b *builder) ends(syntax ast.Node) {
	if b.jumps == nil {
		b.jumps = map[ast.Node]*Block{}
	}
	b.jumps[syntax] = b.current
}

func (b *builder) branchStmt(s *ast.BranchStmt) {
	b.ends(s)
	label := b.info.Uses[s.Label]
	if s.Tok == token.GOTO {
		b.jump(b.labelBlock(label))
		return
	}
	for t := b.targets; t != nil; t = t.outer {
		to := t.breaks
		switch s.Tok {
		case token.CONTINUE:
			to = t.continues
		case token.FALLTHROUGH:
			to = t.fallsInto
		}
		if to != nil && (label == nil || label == t.label) {
			b.jump(to)
			return
		}
	}
}

func (b *builder) labelBlock(label types.Object) *Block {
	if b.labels == nil {
		b.labels = map[types.Object]*Block{}
	}
	if b.labels[label] == nil {
		b.labels[label] = new(Block)
	}
	return b.labels[label]
}

func (b *builder) labeledStmt(s *ast.LabeledStmt) {
	label, lastGoto := b.info.Defs[s.Label], token.NoPos
	for n := range ast.Preorder(b.scope) {
		if jump, ok := n.(*ast.BranchStmt); ok && jump.Tok == token.GOTO && b.info.Uses[jump.Label] == label {
			lastGoto = jump.End()
		}
	}
	if lastGoto > s.Pos() {
		b.beginLoop(s, b.labelBlock(label), nil)
		b.loop.end = lastGoto
	} else {
		b.enter(b.labelBlock(label))
	}
	b.statement(s.Stmt, label)
}

// condition gives each test of cond a block of its own, as short-circuit evaluation runs them.
func (b *builder) condition(stmt ast.Stmt, cond ast.Expr, yes, no *Block) {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			b.condition(stmt, e.X, no, yes)
			return
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			rest := new(Block)
			if e.Op == token.LAND {
				b.condition(stmt, e.X, rest, no)
			} else {
				b.condition(stmt, e.X, yes, rest)
			}
			b.start(rest)
			b.condition(stmt, e.Y, yes, no)
			return
		}
	}
	b.branch(stmt, ast.Unparen(cond), b.expr(cond), yes, no)
}

func (b *builder) ifStmt(s *ast.IfStmt) {
	b.statement(s.Init, nil)
	then, done := new(Block), new(Block)
	otherwise := done
	if s.Else != nil {
		otherwise = new(Block)
	}
	b.condition(s, s.Cond, then, otherwise)
	b.start(then)
	b.statement(s.Body, nil)
	if s.Else != nil {
		b.jump(done)
		b.start(otherwise)
		b.statement(s.Else, nil)
	}
	b.enter(done)
}

func (b *builder) forStmt(s *ast.ForStmt, label types.Object) {
	b.statement(s.Init, nil)
	body, post, done := new(Block), new(Block), new(Block)
	b.beginLoop(s, new(Block), nil)
	if s.Cond != nil {
		b.condition(s, s.Cond, body, done)
		b.start(body)
	}
	b.body(s.Body, s.Body.List, jumpTargets{label: label, breaks: done, continues: post})
	b.enter(post)
	b.statement(s.Post, nil)
	b.endLoop(done)
}

func (b *builder) rangeStmt(s *ast.RangeStmt, label types.Object) {
	x := b.share(s, b.expr(s.X))
	if _, pointer := gotype.Core(x.Type()).(*types.Pointer); pointer {
		x = deref(x, s.X)
	}
	// The first variable of a range over an iterator is an element of firsts.
	firsts, seconds := x, x
	if gotype.IsFunc(x.Type()) {
		firsts, seconds = b.collect(s, s.X, x)
	}
	body, next, done := new(Block), new(Block), new(Block)
	b.beginLoop(s, new(Block), x)
	var key Value
	more := Value(op(More, boolType, nil, x))
	switch gotype.Core(x.Type()).(type) {
	case *types.Chan:
		received := b.receive(s.X, x, nil)
		key, more = received[0], received[1]
	case *types.Signature:
		key = &Element{expr: expr{typ: b.typeOf(s.Key)}, X: firsts}
		if firsts == x && s.Value != nil {
			key = op(Key, b.typeOf(s.Key), nil, x)
		}
	default:
		key = op(Key, b.typeOf(s.Key), nil, x)
	}
	b.branch(s, s.X, more, body, done)
	b.start(body)
	if !isBlank(s.Key) {
		b.assignAll(s, []ast.Expr{s.Key}, []Value{key})
	}
	if !isBlank(s.Value) {
		b.assignAll(s, []ast.Expr{s.Value}, []Value{&Element{expr: expr{typ: b.typeOf(s.Value)}, X: seconds}})
	}
	b.body(s.Body, s.Body.List, jumpTargets{label: label, breaks: done, continues: next})
	b.enter(next)
	b.endLoop(done)
}

// clauses lowers a switch. For each case, test must branch to yes or no.
// Each clause begins with what begin lowers.
func (b *builder) clauses(list []ast.Stmt, label types.Object, test func(*ast.CaseClause, ast.Expr, *Block, *Block), begin func(*ast.CaseClause)) {
	done := new(Block)
	bodies, otherwise := make([]*Block, len(list)+1), done
	for i, s := range list {
		clause := s.(*ast.CaseClause)
		if bodies[i] = new(Block); clause.List == nil {
			otherwise = bodies[i]
		}
		for _, e := range clause.List {
			next := new(Block)
			test(clause, e, bodies[i], next)
			b.start(next)
		}
	}
	b.jump(otherwise)
	for i, s := range list {
		clause := s.(*ast.CaseClause)
		b.start(bodies[i])
		begin(clause)
		b.body(clause, clause.Body, jumpTargets{label: label, breaks: done, fallsInto: bodies[i+1]})
		b.jump(done)
	}
	b.start(done)
}

func (b *builder) switchStmt(s *ast.SwitchStmt, label types.Object) {
	b.statement(s.Init, nil)
	var tag Value
	if s.Tag != nil {
		tag = b.share(s.Tag, b.expr(s.Tag))
	}
	b.clauses(s.Body.List, label, func(clause *ast.CaseClause, e ast.Expr, yes, no *Block) {
		if tag == nil {
			b.condition(clause, e, yes, no)
		} else {
			b.branch(clause, e, equal(nil, tag, b.expr(e)), yes, no)
		}
	}, func(*ast.CaseClause) {})
}

func (b *builder) typeSwitchStmt(s *ast.TypeSwitchStmt, label types.Object) {
	b.statement(s.Init, nil)
	x := b.share(s.Assign, b.expr(gotype.Switched(s)))
	b.clauses(s.Body.List, label, func(clause *ast.CaseClause, e ast.Expr, yes, no *Block) {
		if b.info.Types[e].IsNil() {
			b.branch(clause, e, equal(nil, x, b.expr(e)), yes, no)
		} else {
			b.branch(clause, e, is(x, b.typeOf(e)), yes, no)
		}
	}, func(clause *ast.CaseClause) {
		if v, ok := b.info.Implicits[clause].(*types.Var); ok && types.Identical(v.Type(), x.Type()) {
			b.declare(clause, b.variable(v), x)
		} else if ok {
			b.declare(clause, b.variable(v), op(Narrow, v.Type(), nil, x))
		}
	})
}

func (b *builder) selectStmt(s *ast.SelectStmt, label types.Object) {
	done := new(Block)
	run := func(clause *ast.CommClause) {
		b.body(clause, clause.Body, jumpTargets{label: label, breaks: done})
		b.jump(done)
	}
	var otherwise *ast.CommClause
	var cases []func()
	for _, stmt := range s.Body.List {
		clause := stmt.(*ast.CommClause)
		if clause.Comm == nil {
			otherwise = clause
			continue
		}
		channel, communicate := b.communication(s, clause.Comm)
		cases = append(cases, func() {
			chosen, next := new(Block), new(Block)
			b.branch(clause, clause.Comm, op(Ready, boolType, nil, channel), chosen, next)
			b.start(chosen)
			communicate()
			run(clause)
			b.start(next)
		})
	}
	for _, lower := range cases {
		lower()
	}
	if otherwise != nil {
		run(otherwise)
	}
	b.jump()
	b.start(done)
}

// communication evaluates the operands of a select's case, and returns its
// channel and what lowers the rest.
func (b *builder) communication(s *ast.SelectStmt, comm ast.Stmt) (Value, func()) {
	var lhs []ast.Expr
	var source ast.Expr
	switch comm := comm.(type) {
	case *ast.SendStmt:
		send := &Send{Chan: b.share(comm, b.expr(comm.Chan)), Value: b.expr(comm.Value), Select: s}
		return send.Chan, func() { b.emit(send, comm) }
	case *ast.AssignStmt:
		lhs, source = comm.Lhs, comm.Rhs[0]
	case *ast.ExprStmt:
		source = comm.X
	}
	receive := ast.Unparen(source).(*ast.UnaryExpr)
	channel := b.share(comm, b.expr(receive.X))
	return channel, func() { b.assignAll(comm, lhs, b.receive(receive, channel, s)) }
}
