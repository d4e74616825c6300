package ir

import (
	"go/ast"
	"iter"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// Origin returns the value that v stands for, if it is a variable that is
// assigned once. What that value is made of may have changed since.
func Origin(v Value) Value {
	for {
		use, ok := v.(*Local)
		if !ok {
			return v
		}
		def, ok := use.Var.Def().(*Assign)
		if !ok {
			return v
		}
		v = def.From
	}
}

// Result returns the call whose result v is, directly or through variables that
// are assigned once, and which of its results. The call is nil if there is none.
func Result(v Value) (*Call, int) {
	if use, ok := Origin(v).(*Local); ok {
		if call, ok := use.Var.Def().(*Call); ok {
			return call, slices.Index(call.Results, use.Var)
		}
	}
	return nil, 0
}

// PathOf returns the value that v lies in, most often a [*Local] or a [*Global],
// and the way from there to v. It sees through temporary variables, slicing,
// assertions and conversions.
func PathOf(v Value) (root Value, steps access.Steps) {
	root, through := rootOf(v)
	for _, v := range slices.Backward(through) {
		switch v := v.(type) {
		case *Field:
			steps = steps.Then(access.Field(v.Field.Name()))
		case *Element:
			steps = steps.Then(access.Element)
		case *Deref:
			steps = steps.Then(access.Pointee)
		case *Addr:
			steps = steps.Then(access.Address)
		}
	}
	if use, ok := root.(*Local); ok && use.Var.Obj == nil {
		if def, ok := use.Var.Def().(*Assign); ok {
			outer, first := PathOf(def.From)
			return outer, first.Then(steps)
		}
	}
	return root, steps
}

// rootOf returns the value that v lies in, and the values from v up to it.
func rootOf(v Value) (root Value, through []Value) {
	for {
		var outer Value
		switch v := v.(type) {
		case *Field:
			outer = v.X
		case *Element:
			outer = v.X
		case *Deref:
			outer = v.X
		case *Addr:
			outer = v.X
		case *Op:
			if v.Kind == Convert || v.Kind == Assert || v.Kind == Narrow || v.Kind == Slice {
				outer = v.Args[0]
			}
		}
		if outer == nil {
			return v, through
		}
		v, through = outer, append(through, v)
	}
}

// Implied yields cond, and all else whose truth follows if cond has the value
// holds. It sees through !, && and ||, and variables that are assigned once.
func Implied(cond Value, holds bool) iter.Seq2[Value, bool] {
	return func(yield func(Value, bool) bool) { implied(cond, holds, yield) }
}

func implied(cond Value, holds bool, yield func(Value, bool) bool) bool {
	switch cond := cond.(type) {
	case *Local:
		def, ok := cond.Var.Def().(*Assign)
		return yield(cond, holds) && (!ok || implied(def.From, holds, yield))
	case *Op:
		switch {
		case cond.Kind == Not:
			return implied(cond.Args[0], !holds, yield)
		case cond.Kind == And && holds, cond.Kind == Or && !holds:
			return implied(cond.Args[0], holds, yield) && implied(cond.Args[1], holds, yield)
		}
	}
	return yield(cond, holds)
}

// NilTest returns x if cond is x == nil, and otherwise nil.
func NilTest(cond Value) Value {
	if test, ok := cond.(*Op); ok && test.Kind == Equal && IsNil(test.Args[1]) {
		return test.Args[0]
	}
	return nil
}

// IsNil reports whether v is the constant nil.
func IsNil(v Value) bool {
	c, ok := v.(*Const)
	return ok && c.Value == nil
}

// HasDefault reports whether a select never waits. It may be nil.
func HasDefault(s *ast.SelectStmt) bool {
	return s != nil && slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool { return clause.(*ast.CommClause).Comm == nil })
}

// Values yields all that an instruction evaluates or assigns to, with their parts.
func Values(instr Instr) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		switch instr := instr.(type) {
		case *Assign:
			parts(yield, instr.From, instr.To)
		case *Call:
			_ = parts(yield, instr.Func) && parts(yield, instr.Args...)
		case *Send:
			parts(yield, instr.Chan, instr.Value)
		case *Receive:
			parts(yield, instr.Chan)
		case *Branch:
			parts(yield, instr.Cond)
		case *Return:
			parts(yield, instr.Results...)
		}
	}
}

// Parts yields the values that v is made of, and then v.
func Parts(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) { parts(yield, v) }
}

func parts(yield func(Value) bool, values ...Value) bool {
	for _, v := range values {
		more := true
		switch v := v.(type) {
		case nil:
			continue
		case *Field:
			more = parts(yield, v.X)
		case *Element:
			more = parts(yield, v.X, v.Key)
		case *Deref:
			more = parts(yield, v.X)
		case *Addr:
			more = parts(yield, v.X)
		case *FuncValue:
			more = parts(yield, v.Recv)
		case *Op:
			more = parts(yield, v.Args...)
		case *Composite:
			more = parts(yield, v.Size)
			for _, entry := range v.Entries {
				more = more && parts(yield, entry.Key, entry.Value)
			}
		}
		if !more || !yield(v) {
			return false
		}
	}
	return true
}
