package ir

import (
	"go/constant"
	"go/token"
)

func same(x, y constant.Value) bool { return x.Kind() == y.Kind() && constant.Compare(x, token.EQL, y) }

// Constant returns the value that v is known to have in f, or nil.
func (f *Func) Constant(v Value) constant.Value {
	if c := f.constant(v); c != nil && c.Kind() != constant.Unknown {
		return c
	}
	return nil
}

func (f *Func) constant(v Value) constant.Value {
	switch v := Origin(v).(type) {
	case *Const:
		return v.Value
	case *Local, *Field:
		if f.assumed == nil {
			return nil
		}
		if setting, ok := f.settingOf(v); ok {
			return f.assumed[setting]
		}
	case *Op:
		return f.fold(v)
	}
	return nil
}

func (f *Func) fold(v *Op) constant.Value {
	if v.Kind < Not || v.Kind > Equal {
		return nil
	}
	x := f.constant(v.Args[0])
	if v.Kind == Not {
		if x == nil {
			return nil
		}
		return constant.UnaryOp(token.NOT, x, 0)
	}
	y := f.constant(v.Args[1])
	decisive := constant.MakeBool(v.Kind == Or)
	switch {
	case v.Kind != Equal && (x == decisive || y == decisive):
		return decisive
	case x == nil || y == nil:
		return nil
	case v.Kind != Equal:
		return y
	case x.Kind() == y.Kind() && x.Kind() != constant.Unknown:
		return constant.MakeBool(same(x, y))
	}
	if _, isCase := v.Args[1].(*Const); isCase && x.Kind() == constant.Unknown {
		return constant.MakeBool(false)
	}
	return nil
}
