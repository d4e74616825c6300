package ir

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A declaration holds the variables that a function and its literals share.
type declaration struct {
	vars  map[*types.Var]*Var
	count int
	funcs []*Func
}

// A builder lowers one function.
type builder struct {
	*Func
	info    *types.Info
	current *Block
	loop    *Loop
	targets *jumpTargets
	labels  map[types.Object]*Block
	scope   ast.Node // the innermost list of statements

	goroutines map[types.Object][]*Call // by the variable on which they signal their end
	handshakes map[*Call]types.Object   // the channel on which a goroutine signals its start
	keptErrors map[types.Object]*Var    // by the group whose Wait returns them
	pulled     map[*Call][]Value        // what the iterator of an iter.Pull yields
}

func lowerDeclaration(p *Package, f *callgraph.Func) {
	decl := &declaration{vars: map[*types.Var]*Var{}}
	var lower func(*callgraph.Func)
	lower = func(f *callgraph.Func) {
		b := newBuilder(p, decl, f)
		for v := range f.Sig.Results().Variables() {
			if v.Name() != "" {
				b.declare(f.Body, b.variable(v), zero(v.Type()))
			}
		}
		b.statements(f.Body, f.Body.List)
		b.ret(f.Body, nil)
		b.finish()
		for _, literal := range f.Literals {
			lower(literal)
		}
	}
	lower(f)
	for _, f := range decl.funcs {
		f.findSwitches()
	}
}

func newBuilder(p *Package, decl *declaration, source *callgraph.Func) *builder {
	f := &Func{Source: source, Pkg: p, decl: decl, calls: map[*ast.CallExpr]*Call{}}
	p.funcs[source], decl.funcs = f, append(decl.funcs, f)
	b := &builder{Func: f, info: p.Info}
	for _, obj := range source.Operands {
		b.variable(obj).operand = true
		f.Operands = append(f.Operands, b.variable(obj))
	}
	for _, obj := range source.Captured {
		b.variable(obj).Captured = true
		f.Operands = append(f.Operands, b.variable(obj))
	}
	b.current = &Block{reached: true}
	f.Blocks = []*Block{b.current}
	return b
}

func (b *builder) variable(obj *types.Var) *Var {
	if b.decl.vars[obj] == nil {
		b.decl.vars[obj] = b.temporary(obj.Type())
		b.decl.vars[obj].Obj = obj
	}
	return b.decl.vars[obj]
}

func (b *builder) temporary(t types.Type) *Var {
	b.decl.count++
	return &Var{Type: t, Index: b.decl.count}
}

func (b *builder) emit(instr Instr, syntax ast.Node) {
	instr.place(b.current, syntax)
	b.current.Instrs = append(b.current.Instrs, instr)
}

func (v *Var) assignedBy(instr Instr) { v.def, v.assignments = instr, v.assignments+1 }

func (b *builder) assign(syntax ast.Node, to, from Value) *Assign {
	instr := &Assign{To: to, From: from}
	// A store into a struct's field, or an array's element, changes the variable too.
	if v, whole := enclosingVar(to); whole {
		v.assignedBy(instr)
	} else if v != nil {
		v.assignedBy(nil)
	}
	b.emit(instr, syntax)
	return instr
}

func (b *builder) declare(syntax ast.Node, v *Var, from Value) {
	b.assign(syntax, local(v, nil), from).Declares = true
}

// save evaluates a value now, for later use.
func (b *builder) save(syntax ast.Node, v Value) Value {
	switch v := v.(type) {
	case *Const:
		return v
	case *Local:
		if v.Var.Obj == nil {
			return v
		}
	case *FuncValue:
		if v.Recv == nil {
			return v
		}
	}
	saved := b.temporary(v.Type())
	b.declare(syntax, saved, v)
	return local(saved, v.Syntax())
}

// share returns a value that may be used in several instructions.
func (b *builder) share(syntax ast.Node, v Value) Value {
	switch root, _ := rootOf(v); root.(type) {
	case *Local, *Global:
		return v
	}
	return b.save(syntax, v)
}

// start goes on in the block to, which the current one may or may not lead to.
func (b *builder) start(to *Block) {
	b.current, to.Loop = to, b.loop
}

// jump ends the current block. What follows cannot be reached, until start.
func (b *builder) jump(to ...*Block) {
	from := b.current
	from.Succs = to
	for _, next := range to {
		if !from.reached {
			break
		}
		if !next.reached {
			next.reached, next.pending = true, from.pending
		}
		for _, d := range from.pending {
			if !slices.Equal(next.pending, from.pending) && !slices.Contains(next.pending, d) {
				next.pending = append(slices.Clip(next.pending), d)
			}
		}
	}
	b.start(new(Block))
}

// enter ends the current block and goes on in the next.
func (b *builder) enter(next *Block) {
	b.jump(next)
	b.start(next)
}

func (b *builder) branch(stmt ast.Stmt, syntax ast.Node, cond Value, yes, no *Block) {
	if not, ok := cond.(*Op); ok && not.Kind == Not {
		b.branch(stmt, syntax, not.Args[0], no, yes)
		return
	}
	switch c, _ := cond.(*Const); {
	case c == nil || c.Value == nil:
		b.emit(&Branch{Cond: cond, Stmt: stmt}, syntax)
		b.jump(yes, no)
	case constant.BoolVal(c.Value):
		b.jump(yes)
	default:
		b.jump(no)
	}
}

// when lowers body so that it runs only if cond holds.
func (b *builder) when(syntax ast.Node, cond Value, body func()) {
	then, done := new(Block), new(Block)
	b.branch(nil, syntax, cond, then, done)
	b.start(then)
	body()
	b.enter(done)
}

// beginLoop goes on at the top of a new loop.
func (b *builder) beginLoop(syntax ast.Node, head *Block, over Value) {
	b.loop = &Loop{Syntax: syntax, Head: head, Parent: b.loop, Over: over, end: syntax.End()}
	b.Loops, head.heads = append(b.Loops, b.loop), b.loop
	b.enter(head)
}

// endLoop leads back to the top of the loop, and goes on after it.
func (b *builder) endLoop(done *Block) {
	b.jump(b.loop.Head)
	b.loop = b.loop.Parent
	b.start(done)
}

// finish orders the blocks that can be reached.
func (b *builder) finish() {
	var order []*Block
	seen := map[*Block]bool{}
	var visit func(*Block)
	visit = func(block *Block) {
		seen[block], block.pending = true, nil
		// Last edge first, so that a loop's body precedes what follows the loop.
		for _, next := range slices.Backward(block.Succs) {
			if !seen[next] {
				visit(next)
			}
		}
		order = append(order, block)
	}
	visit(b.Blocks[0])
	slices.Reverse(order)
	for i, block := range order {
		block.Index = i
	}
	b.Blocks = order
	b.Loops = slices.DeleteFunc(b.Loops, func(l *Loop) bool { return !seen[l.Head] })
}
