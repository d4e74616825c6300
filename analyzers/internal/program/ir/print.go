package ir

import (
	"fmt"
	"go/types"
	"strings"
)

// String returns the blocks of f as text, for tests and debugging.
func (f *Func) String() string {
	var out strings.Builder
	for _, b := range f.Blocks {
		fmt.Fprintf(&out, "%d:", b.Index)
		for _, instr := range b.Instrs {
			fmt.Fprintf(&out, " %s;", instrText(instr))
		}
		for _, next := range b.Succs {
			fmt.Fprintf(&out, " →%d", next.Index)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func (v *Var) String() string {
	if v.Obj == nil || v.Obj.Name() == "" {
		return fmt.Sprint("t", v.Index)
	}
	return v.Obj.Name()
}

func instrText(instr Instr) string {
	switch instr := instr.(type) {
	case *Assign:
		return text(instr.To) + " = " + text(instr.From)
	case *Call:
		call := [...]string{"", "deferred ", "go ", "joined "}[instr.Mode]
		if call += text(instr.Func); instr.Func == nil {
			call += instr.Callee.Name()
		}
		if call += "(" + text(instr.Args...) + ")"; instr.Results != nil {
			return fmt.Sprint(instr.Results, " = ", call)
		}
		return call
	case *Defer:
		return "defer"
	case *Send:
		return text(instr.Chan) + " <- " + text(instr.Value)
	case *Receive:
		return fmt.Sprintf("[%v %v] = <-%s", instr.Value, instr.OK, text(instr.Chan))
	case *Branch:
		return "if " + text(instr.Cond)
	}
	return strings.TrimSpace("return " + text(instr.(*Return).Results...))
}

var opNames = strings.Fields("unknown not and or equal less arithmetic convert assert narrow is has len slice append more key ready")

func text(values ...Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = valueText(v)
	}
	return strings.Join(texts, ", ")
}

func valueText(v Value) string {
	switch v := v.(type) {
	case *Const:
		if v.Value == nil {
			return "nil"
		}
		return v.Value.String()
	case *Local:
		return v.Var.String()
	case *Global:
		return v.Var.Name()
	case *Field:
		return text(v.X) + "." + v.Field.Name()
	case *Element:
		return text(v.X) + "[" + text(v.Key) + "]"
	case *Deref:
		return "(*" + text(v.X) + ")"
	case *Addr:
		return "(&" + text(v.X) + ")"
	case *Composite:
		values := make([]Value, len(v.Entries))
		for i, entry := range v.Entries {
			values[i] = entry.Value
		}
		return types.TypeString(v.Type(), func(*types.Package) string { return "" }) + "{" + text(values...) + "}"
	case *FuncValue:
		if v.Obj == nil {
			return "literal"
		}
		return strings.TrimPrefix(text(v.Recv)+"."+v.Obj.Name(), ".")
	case *Op:
		return opNames[v.Kind] + "(" + text(v.Args...) + ")"
	}
	return ""
}
