package blocking

import (
	"go/ast"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// A readerKind says where a controller-runtime client reads from. Its type does not.
type readerKind int

const (
	unset readerKind = iota // nothing is stored, or it is still being worked out
	live
	manager // the manager's client: the cache, except for unstructured objects
	unknown
)

func (k readerKind) or(other readerKind) readerKind {
	if k == unset || other == unset || k == other {
		return max(k, other)
	}
	return unknown
}

// A reader is what is known of a client expression.
type reader struct {
	kind readerKind
	// param is set if the expression is a parameter; kind then speaks of this package's callers.
	param *types.Var
}

// readers traces clients back to where the package gets them.
type readers struct {
	pkg    *summary.Package
	kinds  map[types.Object]readerKind
	owners func() map[*types.Var]*summary.Func
	// cachesUnstructured reports whether the package tells a client to cache unstructured objects too.
	cachesUnstructured func() bool
}

func newReaders(pkg *summary.Package) *readers {
	return &readers{
		pkg:   pkg,
		kinds: map[types.Object]readerKind{},
		owners: sync.OnceValue(func() map[*types.Var]*summary.Func {
			owners := map[*types.Var]*summary.Func{}
			for _, f := range pkg.Funcs {
				for _, v := range f.Operands {
					owners[v] = f
				}
			}
			return owners
		}),
		cachesUnstructured: sync.OnceValue(func() bool {
			for cur := range pkg.Root.Preorder((*ast.Ident)(nil)) {
				if id := cur.Node().(*ast.Ident); id.Name == "Unstructured" && kube.IsCacheUnstructuredOption(pkg.Info.Uses[id]) {
					return true
				}
			}
			return false
		}),
	}
}

// receiver returns the client on which call is made, which may be embedded.
func (rs *readers) receiver(call *summary.Call) reader {
	sel, ok := ast.Unparen(call.Expr.Fun).(*ast.SelectorExpr)
	if !ok || call.Receiver() == nil {
		return reader{kind: unknown}
	}
	if fields := flow.Fields(rs.pkg.Info.Selections[sel]); len(fields) > 0 {
		return reader{kind: rs.variable(fields[len(fields)-1])}
	}
	return rs.of(sel.X)
}

func (rs *readers) of(e ast.Expr) reader {
	info := rs.pkg.Info
	switch e := flow.Bare(info, e).(type) {
	case *ast.CallExpr:
		return reader{kind: rs.result(e)}
	case *ast.SelectorExpr:
		return rs.of(e.Sel)
	case *ast.Ident:
		v, ok := info.Uses[e].(*types.Var)
		if !ok {
			return reader{} // nil
		}
		r := reader{kind: rs.variable(v)}
		if v.Kind() == types.ParamVar && len(rs.pkg.Stores(v)) == 0 {
			r.param = v
		}
		// A struct that embeds a client is one.
		if method, index, _ := types.LookupFieldOrMethod(v.Type(), true, nil, "Get"); method != nil && len(index) == 2 {
			if fields, ok := flow.Deref(v.Type()).Underlying().(*types.Struct); ok {
				return reader{kind: rs.variable(fields.Field(index[0]))}
			}
		}
		return r
	}
	return reader{kind: unknown}
}

func (rs *readers) once(obj types.Object, trace func() readerKind) readerKind {
	kind, ok := rs.kinds[obj]
	if !ok {
		rs.kinds[obj] = unset
		if kind = trace(); kind == unset {
			kind = unknown
		}
		rs.kinds[obj] = kind
	}
	return kind
}

func (rs *readers) variable(v *types.Var) readerKind {
	v = v.Origin()
	return rs.once(v, func() (kind readerKind) {
		for _, store := range rs.pkg.Stores(v) {
			if !store.Test {
				kind = kind.or(rs.of(store.Value).kind)
			}
		}
		if v.Kind() == types.ParamVar {
			kind = kind.or(rs.passed(v))
		}
		return kind
	})
}

func (rs *readers) passed(param *types.Var) (kind readerKind) {
	f := rs.owners()[param]
	if f == nil {
		return unknown
	}
	i := slices.Index(f.Operands, param)
	for _, call := range f.Callers {
		if operands := call.Operands(summary.Target{Bound: call.Receiver() != nil}); !call.In.Test && i < len(operands) {
			kind = kind.or(rs.of(operands[i]).kind)
		}
	}
	if kind == unset {
		return unknown
	}
	return kind
}

func (rs *readers) result(call *ast.CallExpr) readerKind {
	fn, ok := typeutil.Callee(rs.pkg.Info, call).(*types.Func)
	if !ok {
		return unknown
	}
	switch kube.ReaderSourceOf(fn) {
	case kube.APIReader:
		return live
	case kube.ManagerClient:
		return manager
	case kube.NewClient:
		if options, ok := call.Args[len(call.Args)-1].(*ast.CompositeLit); ok && !slices.ContainsFunc(options.Elts, setsCache) {
			return live
		}
	}
	f := rs.pkg.FuncOf(fn)
	if f == nil {
		return unknown
	}
	return rs.once(f.Obj, func() (kind readerKind) {
		for _, ret := range f.Returns {
			if len(ret.Results) == 0 {
				return unknown
			}
			kind = kind.or(rs.of(ret.Results[0]).kind)
		}
		return kind
	})
}

func setsCache(option ast.Expr) bool {
	pair, ok := option.(*ast.KeyValueExpr)
	return !ok || pair.Key.(*ast.Ident).Name == "Cache"
}
