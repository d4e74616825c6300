package crash

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

func (x *finder) name(obj types.Object) string {
	if obj.Pkg() == nil || obj.Pkg() == x.pkg.Types {
		return callgraph.NameOf(obj)
	}
	return qualified(obj)
}

// qualified returns "package.Function" or "Type.Method".
func qualified(obj types.Object) string {
	if name := callgraph.NameOf(obj); name != obj.Name() {
		return name
	}
	return obj.Pkg().Name() + "." + obj.Name()
}

// funcName names f as its importers would, if they can.
func (x *finder) funcName(f *callgraph.Func) string {
	if f = f.Outermost(); f.Obj != nil && f.Obj.Exported() {
		return qualified(f.Obj)
	}
	return f.Name
}

// chain joins lists of function names. It leaves out the middle of a long one.
func chain(parts ...[]string) []string {
	const ends = 2
	names := slices.Compact(slices.Concat(parts...))
	if len(names) > 2*ends+1 {
		return slices.Concat(names[:ends], []string{"..."}, names[len(names)-ends:])
	}
	return names
}
