package ir

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

func (b *builder) goStmt(s *ast.GoStmt) {
	call := b.prepare(s.Call)
	call.Mode = Go
	b.resolve(call)
	b.calls[s.Call] = call
	b.run(call, s.Call)
	if call.Site.Only() == nil {
		for _, arg := range call.Args {
			if channel, ok := gotype.Core(arg.Type()).(*types.Chan); !ok || channel.Dir() != types.RecvOnly && isMade(arg) {
				b.signals(call, objectOf(arg))
			}
		}
	}
	b.lastSignals(call)
}

// lastSignals notes how a goroutine whose code is in sight tells of its end.
// Only a signal that comes last says so. An earlier one is a handshake.
func (b *builder) lastSignals(goroutine *Call) {
	if !goroutine.Complete || len(goroutine.List) != 1 || goroutine.List[0].Func == nil {
		return
	}
	started, operands := goroutine.List[0].Func, b.OperandsOf(goroutine, goroutine.List[0])
	// One that waits for a group ends after the group's goroutines.
	ending := []*Call{goroutine}
	for _, call := range started.Calls {
		if b.Pkg.Library.Group(call.Callee) == callgraph.Awaits {
			ending = append(ending, b.goroutines[b.named(call.Receiver())]...)
		}
	}
	signal := func(n ast.Node) types.Object {
		on := b.signalled(n)
		if k := slices.IndexFunc(started.Operands, func(v *types.Var) bool { return v == on }); k >= 0 && k < len(operands) {
			return objectOf(operands[k])
		}
		return on
	}
	for i, stmt := range started.Body.List {
		if _, deferred := stmt.(*ast.DeferStmt); !deferred && i < len(started.Body.List)-1 {
			if plain, ok := stmt.(*ast.ExprStmt); ok {
				b.handshake(goroutine, signal(plain.X))
			}
			b.handshake(goroutine, signal(stmt))
			continue
		}
		for n := range ast.Preorder(stmt) {
			for _, call := range ending {
				b.signals(call, signal(n))
			}
		}
	}
}

// handshake notes that a goroutine tells of its start through a channel. It may be nil.
func (b *builder) handshake(goroutine *Call, on types.Object) {
	if on == nil {
		return
	}
	if b.handshakes == nil {
		b.handshakes = map[*Call]types.Object{}
	}
	b.handshakes[goroutine] = on
}

func isMade(v Value) bool {
	_, made := Origin(v).(*Composite)
	return made
}

// signalled returns x for x <- v, close(x) and x.Done(), and nil for other code.
func (b *builder) signalled(n ast.Node) types.Object {
	var x ast.Expr
	switch n := n.(type) {
	case *ast.SendStmt:
		x = n.Chan
	case *ast.CallExpr:
		switch site := b.Pkg.CallAt(n); {
		case site == nil || site.Callee == nil:
		case site.Callee == types.Universe.Lookup("close"):
			x = n.Args[0]
		case b.Pkg.Library.Group(site.Callee) == callgraph.Leaves:
			x = site.Receiver()
		}
	}
	return b.named(x)
}

// named returns the variable or field that x names, or nil.
func (b *builder) named(x ast.Expr) types.Object {
	if field, ok := x.(*ast.SelectorExpr); ok {
		x = field.Sel
	}
	name, _ := x.(*ast.Ident)
	return b.info.Uses[name]
}

// objectOf returns the variable or field that v is or points to, or nil.
func objectOf(v Value) types.Object {
	switch v := v.(type) {
	case *Addr:
		return objectOf(v.X)
	case *Deref:
		return objectOf(v.X)
	case *Field:
		return v.Field
	case *Global:
		return v.Var
	case *Local:
		if def, ok := v.Var.def.(*Assign); v.Var.Obj == nil && ok {
			return objectOf(def.From)
		} else if v.Var.Obj != nil {
			return v.Var.Obj
		}
	}
	return nil
}

// signals notes that a goroutine tells of its end through a channel or a group.
func (b *builder) signals(goroutine *Call, on types.Object) {
	if on == nil {
		return
	}
	if b.goroutines == nil {
		b.goroutines = map[types.Object][]*Call{}
	}
	b.goroutines[on] = append(b.goroutines[on], goroutine)
}

// join notes that the function waits for a channel or a group, in a select that may be nil.
// One that also takes a goroutine's handshake waits no longer than for that.
func (b *builder) join(on Value, in *ast.SelectStmt) {
	for _, goroutine := range b.goroutines[objectOf(on)] {
		if in == nil || b.handshakes[goroutine] == nil || !b.receives(in, b.handshakes[goroutine]) {
			goroutine.Mode = Joined
		}
	}
}

func (b *builder) receives(s *ast.SelectStmt, channel types.Object) bool {
	return slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool {
		comm, ok := clause.(*ast.CommClause).Comm.(*ast.ExprStmt)
		return ok && b.named(ast.Unparen(comm.X).(*ast.UnaryExpr).X) == channel
	})
}

// wait lowers what a group's Wait does.
func (b *builder) wait(call *Call) {
	b.join(call.Operands[0], nil)
	if kept := b.keptErrors[objectOf(call.Operands[0])]; kept != nil && len(call.Results) == 1 {
		b.assign(call.syntax, local(call.Results[0], nil), local(kept, nil))
	}
}

// keptError returns the variable for the error that a group keeps.
func (b *builder) keptError(group types.Object, t types.Type) *Var {
	if b.keptErrors == nil {
		b.keptErrors = map[types.Object]*Var{}
	}
	if b.keptErrors[group] == nil {
		v := b.temporary(t)
		b.keptErrors[group] = v
		reset := &Assign{step: step{b.Source.Body, b.Blocks[0]}, To: local(v, nil), From: zero(t), Declares: true}
		v.assignedBy(reset)
		b.Blocks[0].Instrs = append([]Instr{reset}, b.Blocks[0].Instrs...)
	}
	return b.keptErrors[group]
}
