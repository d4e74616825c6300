package ir

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A Value is a [*Const], a [*Local], a [*Global], a [*Field], an [*Element], a
// [*Deref], an [*Addr], a [*Composite], a [*FuncValue] or an [*Op].
type Value interface {
	// Type is never nil. A conversion to an interface that the source only
	// implies leaves no trace, so it may be more exact than that of its place.
	Type() types.Type
	// Syntax is the expression that the value comes from. It is nil for a value
	// that the source does not spell, such as a zero value.
	Syntax() ast.Expr
}

type expr struct {
	typ    types.Type
	syntax ast.Expr
}

func (e *expr) Type() types.Type { return e.typ }
func (e *expr) Syntax() ast.Expr { return e.syntax }

// A Const is a constant, or nil if Value is.
type Const struct {
	expr
	Value constant.Value
}

// A Local is the variable Var. For a temporary one the syntax is what it holds.
type Local struct {
	expr
	Var *Var
}

// A Global is a package's variable.
type Global struct {
	expr
	Var *types.Var
}

// A Field is a field of the struct X, which is never a pointer.
type Field struct {
	expr
	X     Value
	Field *types.Var
}

// An Element is an element of the slice, array, map or string X, or of whatever
// else a library or its iterator goes through. Key is nil for any one of them.
type Element struct {
	expr
	X, Key Value
}

// A Deref is what X points to.
type Deref struct {
	expr
	X Value
}

// An Addr is the address of X, a place or a [*Composite].
type Addr struct {
	expr
	X Value
}

// A Composite is a new struct, array, slice, map or channel: a literal, the
// result of make, the zero value of a struct, or variadic arguments.
type Composite struct {
	expr
	Entries []Entry
	// Size is the length or capacity that make is given first, or nil.
	Size Value
}

// An Entry is a field of a struct, or else an element. Key may be nil.
type Entry struct {
	Field      *types.Var
	Key, Value Value
}

// A FuncValue is a literal, or else the function or method Obj.
type FuncValue struct {
	expr
	Literal *callgraph.Func
	Obj     *types.Func
	// Recv is the receiver that a method is bound to, or nil.
	Recv Value
}

// An Op computes a value from others.
type Op struct {
	expr
	Kind OpKind
	Args []Value
	// Token is the operator of Arithmetic. It is not valid for a builtin such as min.
	Token token.Token
	// Tested is the type that Is asks for.
	Tested types.Type
}

// An OpKind says what an [Op] computes.
type OpKind int

// The kinds, with x and y for the arguments.
const (
	Unknown    OpKind = iota // any value of its type
	Not                      // !x
	And                      // x && y, where y has a value only if x is true
	Or                       // x || y, where y has a value only if x is false
	Equal                    // x == y; if one is a constant or nil, it is y
	Less                     // x < y
	Arithmetic               // x + y, -x, min(x, y) and so on
	Convert                  // T(x)
	Assert                   // x.(T), which panics if it fails
	Narrow                   // x as a T where a test says that it is one, and else zero
	Is                       // whether x is of the type Tested
	Has                      // whether the map x has the key y
	Len                      // len(x) or cap(x)
	Slice                    // x[low:high:max], where a bound that is left out is nil
	Append                   // append(x, y...)
	More                     // whether a range over x has another round
	Key                      // the key or index in a round of a range over x
	Ready                    // whether a select picks the case of the channel x
)

func op(kind OpKind, t types.Type, syntax ast.Expr, args ...Value) *Op {
	return &Op{expr: expr{t, syntax}, Kind: kind, Args: args}
}

var (
	boolType    = types.Typ[types.Bool]
	invalidType = types.Typ[types.Invalid]
)

func unknown(t types.Type) Value { return op(Unknown, t, nil) }

func local(v *Var, syntax ast.Expr) *Local { return &Local{expr{v.Type, syntax}, v} }

// zero returns the zero value of t.
func zero(t types.Type) Value {
	c := &Const{expr: expr{typ: t}}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return &Composite{expr: c.expr}
	case *types.Basic:
		switch info := u.Info(); {
		case info&types.IsBoolean != 0:
			c.Value = constant.MakeBool(false)
		case info&types.IsString != 0:
			c.Value = constant.MakeString("")
		case info&types.IsNumeric != 0:
			c.Value = constant.MakeInt64(0)
		}
	}
	return c
}
