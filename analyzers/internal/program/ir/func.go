package ir

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A Package lowers its functions on demand. Analyzers may share it concurrently.
type Package struct {
	*callgraph.Package

	mu    sync.Mutex
	funcs map[*callgraph.Func]*Func
}

// New returns the package whose functions and calls are in graph.
func New(graph *callgraph.Package) *Package {
	return &Package{Package: graph, funcs: map[*callgraph.Func]*Func{}}
}

// Lower returns the instructions of f.
func (p *Package) Lower(f *callgraph.Func) *Func {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.funcs[f] == nil {
		f.Do(func() { lowerDeclaration(p, f.Outermost()) })
	}
	return p.funcs[f]
}

// A Func is a function or a literal. Nobody may change it.
type Func struct {
	Source *callgraph.Func
	Pkg    *Package
	// Operands are the receiver, the parameters and then the variables that a
	// literal captures. The caller sees an assignment to one of the last.
	Operands []*Var
	// Blocks are in reverse postorder: the entry comes first, and only an edge
	// that closes a loop leads to an earlier block. All can be reached.
	Blocks []*Block
	// Loops come before those that lie inside them.
	Loops []*Loop

	decl     *declaration
	calls    map[*ast.CallExpr]*Call
	jumps    map[ast.Node]*Block
	switches []Switch
	// assumed holds the constants that a variant's settings have; see [Func.Given].
	assumed map[Setting]constant.Value
}

// A Var is a local variable, or a temporary one.
type Var struct {
	// Obj is nil for a temporary variable.
	Obj  *types.Var
	Type types.Type
	// Index counts from 1 in a declaration and its literals, for use as a key.
	Index int
	// Captured says that a literal uses it, and Addressed that its address is taken.
	Captured, Addressed bool
	// Unused marks a result that the source drops or assigns to _.
	Unused bool

	operand     bool
	def         Instr
	assignments int
}

// Def returns the one instruction that gives v its value, or nil if there may be others.
func (v *Var) Def() Instr {
	if v.assignments != 1 || v.operand || v.Addressed && v.Obj != nil {
		return nil
	}
	return v.def
}

// Fixed reports whether v is a receiver or a parameter that keeps the value it is given.
func (v *Var) Fixed() bool { return v.operand && v.assignments == 0 && !v.Addressed }

// A Block is a run of instructions. One that ends in a [Branch] has two
// successors, for true and false. One that has none returns, or never ends.
type Block struct {
	Index  int
	Instrs []Instr
	Succs  []*Block
	// Loop is the innermost loop whose source the block lies in, or nil.
	Loop *Loop

	heads   *Loop
	pending []*Defer // while it is built, the defers that may have run
	reached bool
}

// A Loop is a for or range statement, a label that a later goto leads back
// to, or a library's call that runs a func repeatedly.
type Loop struct {
	Syntax ast.Node
	Head   *Block
	Parent *Loop
	// Over is what a range statement or a library's call goes through, or nil.
	Over Value

	end token.Pos
}

// Holds reports whether inner is l or lies inside it. It may be nil.
func (l *Loop) Holds(inner *Loop) bool {
	for inner != nil && inner != l {
		inner = inner.Parent
	}
	return inner != nil
}

// An Edge leads from one block to the next.
type Edge struct {
	From, To *Block
	// Branch is nil for a jump. Otherwise Holds is the value of its condition.
	Branch *Branch
	Holds  bool
}

// Closes returns the loop to whose top the edge leads back, or nil.
func (e Edge) Closes() *Loop {
	if e.To.Index > e.From.Index {
		return nil
	}
	return e.To.heads
}

// Edges yields the edges out of b, but for those that f's constants rule out.
func (f *Func) Edges(b *Block) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		var branch *Branch
		var known constant.Value
		if len(b.Succs) == 2 {
			branch = b.Instrs[len(b.Instrs)-1].(*Branch)
			known = f.Constant(branch.Cond)
		}
		for i, to := range b.Succs {
			holds := i == 0
			if (known == nil || constant.BoolVal(known) == holds) && !yield(Edge{b, to, branch, holds}) {
				return
			}
		}
	}
}

// Instrs yields the instructions that can run, in the order of their blocks.
func (f *Func) Instrs() iter.Seq[Instr] {
	return func(yield func(Instr) bool) {
		reached := make([]bool, len(f.Blocks))
		reached[0] = true
		for i, b := range f.Blocks {
			if !reached[i] {
				continue
			}
			for _, instr := range b.Instrs {
				if !yield(instr) {
					return
				}
			}
			for e := range f.Edges(b) {
				reached[e.To.Index] = true
			}
		}
	}
}

// Operand returns the index in f.Operands of the variable obj, or -1. It may be nil.
func (f *Func) Operand(obj *types.Var) int {
	if obj == nil {
		return -1
	}
	return slices.IndexFunc(f.Operands, func(v *Var) bool { return v.Obj == obj })
}

// Var returns the local variable obj of f's declaration, or nil if nothing uses it.
func (f *Func) Var(obj *types.Var) *Var { return f.decl.vars[obj] }

// CallAt returns the instruction of a call in f's own body, or nil.
func (f *Func) CallAt(e *ast.CallExpr) *Call { return f.calls[e] }

// JumpAt returns the block that ends with a break, a continue or a goto, or with
// the body of a loop. It is not among f.Blocks if it cannot be reached.
func (f *Func) JumpAt(syntax ast.Node) *Block { return f.jumps[syntax] }
