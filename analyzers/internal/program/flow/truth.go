package flow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// Truth is the set of values that a condition may have.
type Truth uint8

// The values of a condition.
const (
	True Truth = 1 << iota
	False
	Unknown = True | False
)

// TruthOf returns True or False.
func TruthOf(b bool) Truth {
	if b {
		return True
	}
	return False
}

// May reports whether the condition may have the value b.
func (t Truth) May(b bool) bool { return t&TruthOf(b) != 0 }

// Not returns the truth of !t.
func (t Truth) Not() Truth { return t&True<<1 | t&False>>1 }

// And returns the truth of t && u.
func (t Truth) And(u Truth) Truth {
	if t.May(true) {
		return t&False | u
	}
	return t
}

// Or returns the truth of t || u.
func (t Truth) Or(u Truth) Truth { return t.Not().And(u.Not()).Not() }

// Constant returns the value of a boolean constant, and Unknown for any other
// expression.
func Constant(info *types.Info, e ast.Expr) Truth {
	if v := info.Types[e].Value; v != nil && v.Kind() == constant.Bool {
		return TruthOf(constant.BoolVal(v))
	}
	return Unknown
}

// Equality returns the two sides of the comparison that e tests, and whether
// they are equal along e. It treats ==, != and switch cases alike.
func (e Edge) Equality() (x, y ast.Expr, equal, ok bool) {
	if e.Kind == Case {
		return e.Tag, e.Cond, e.Holds, true
	}
	test, ok := e.Cond.(*ast.BinaryExpr)
	if !ok || e.Kind != If || (test.Op != token.EQL && test.Op != token.NEQ) {
		return nil, nil, false, false
	}
	return test.X, test.Y, e.Holds == (test.Op == token.EQL), true
}

// Nilness returns the expression that e compares with nil, and whether it is
// nil along e.
func (e Edge) Nilness(info *types.Info) (x ast.Expr, isNil, ok bool) {
	x, y, equal, ok := e.Equality()
	switch {
	case ok && info.Types[y].IsNil():
		return x, equal, true
	case ok && info.Types[x].IsNil():
		return y, equal, true
	}
	return nil, false, false
}
