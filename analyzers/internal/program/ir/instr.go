package ir

import (
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// An Instr is an [*Assign], a [*Call], a [*Defer], a [*Send], a [*Receive], a
// [*Branch] or a [*Return].
type Instr interface {
	// Syntax is the statement or expression that the instruction comes from.
	Syntax() ast.Node
	Block() *Block
	place(*Block, ast.Node)
}

type step struct {
	syntax ast.Node
	block  *Block
}

func (s *step) Syntax() ast.Node { return s.syntax }
func (s *step) Block() *Block    { return s.block }

func (s *step) place(b *Block, syntax ast.Node) { s.block, s.syntax = b, syntax }

// An Assign stores a value. To is a [*Local], a [*Global], a [*Field], an
// [*Element] or a [*Deref].
type Assign struct {
	step
	To, From Value
	// Declares says that To is a new variable, to which nothing points yet.
	Declares bool
}

// A Call runs a function, or a builtin that has an effect.
type Call struct {
	step
	// Callee is the function, method, builtin, variable or field to look up in
	// the library table before asking Targets. It may be nil.
	Callee types.Object
	// Func is what is called. It is nil for a builtin.
	Func Value
	// Args has one value for each parameter.
	Args    []Value
	Results []*Var
	Mode    Mode
	callgraph.Targets

	// Site is the call in the source. A range over an iterator has none.
	Site *callgraph.Call
	// Via is the library's call that makes this one, or nil. The two share their syntax.
	Via *Call
	// Operands are the receiver of Callee, if it has one, and Args.
	Operands []Value
}

// A Mode says when a call runs.
type Mode int

// The modes.
const (
	Direct   Mode = iota
	Deferred      // now, before a return
	Go            // in a goroutine for which the function does not wait
	Joined        // in a goroutine for whose end the function waits further on
)

// A Defer marks where a call is put off. Its operands have their values by
// then. The call itself is in no block; copies of it precede the returns.
type Defer struct {
	step
	Call *Call

	scope ast.Node // the returns in it that follow are sure to run the call
}

// A Send puts a value into a channel.
type Send struct {
	step
	Chan, Value Value
	// Select is the statement of which it is a case, or nil.
	Select *ast.SelectStmt
}

// A Receive takes a value from a channel, also for a range statement.
type Receive struct {
	step
	Chan      Value
	Value, OK *Var
	// Select is the statement of which it is a case, or nil.
	Select *ast.SelectStmt
}

// A Branch ends a block that has two successors. See [Implied] for what it proves.
type Branch struct {
	step
	Cond Value
	// Stmt is the if, for or range statement, or the clause, that it belongs to.
	// It is nil inside an expression.
	Stmt ast.Stmt
}

// A Return ends the function. Its syntax is the body if the source implies it.
type Return struct {
	step
	Results []Value
}
