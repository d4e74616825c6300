package blocking

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A source is one thing that an interface value may be. One field is set, or
// none for a value that cannot be traced.
type source struct {
	// reader says where a controller-runtime client reads from. Its type does not.
	reader   kube.ReaderSource
	concrete *types.Named
	input    Input
}

// An Input is an exported field, or a parameter of an exported function, that
// its own package leaves to importers.
type Input struct {
	Object  types.Object
	Operand int // of a function
}

var untraced = []source{{}}

// A tracer follows interface values back to where the package gets them.
type tracer struct {
	pkg    *callgraph.Package
	known  map[*types.Var][]source
	owners map[*types.Var]*callgraph.Func
}

func newTracer(pkg *callgraph.Package) *tracer {
	t := &tracer{pkg: pkg, known: map[*types.Var][]source{}, owners: map[*types.Var]*callgraph.Func{}}
	for _, f := range pkg.Funcs {
		for _, v := range f.Operands {
			t.owners[v] = f
		}
	}
	return t
}

// A value is what is known of an expression.
type value struct {
	sources []source
	// param is set if the expression is a parameter; sources then speak of this package's callers.
	param *types.Var
}

func (t *tracer) value(e ast.Expr) value {
	id, _ := access.Bare(t.pkg.Info, e).(*ast.Ident)
	v := value{sources: t.sources(e, 0)}
	if param, ok := t.pkg.Info.Uses[id].(*types.Var); ok &&
		param.Kind() == types.ParamVar && types.IsInterface(param.Type()) && len(t.pkg.Stores(param)) == 0 {
		v.param = param
	}
	return v
}

// receiver returns the value on which call is made, which may be embedded.
func (t *tracer) receiver(call *callgraph.Call) value {
	if call.Receiver() == nil {
		return value{sources: untraced}
	}
	sel := ast.Unparen(call.Expr.Fun).(*ast.SelectorExpr)
	if fields := access.Fields(t.pkg.Info.Selections[sel]); len(fields) > 0 {
		return value{sources: t.variable(fields[len(fields)-1])}
	}
	return t.value(sel.X)
}

// sources returns what e, or its result with this index, may be.
func (t *tracer) sources(e ast.Expr, result int) []source {
	if e = access.Bare(t.pkg.Info, e); e == nil {
		return untraced
	}
	typ := t.pkg.Info.TypeOf(e)
	if results, ok := typ.(*types.Tuple); ok {
		typ = results.At(result).Type()
	}
	if t.pkg.Info.Types[e].IsNil() {
		return nil
	}
	if named, ok := types.Unalias(gotype.Deref(typ)).(*types.Named); ok && !types.IsInterface(named) {
		return []source{{concrete: named.Origin()}}
	}
	if sel, ok := e.(*ast.SelectorExpr); ok {
		e = sel.Sel
	}
	switch e := e.(type) {
	case *ast.CallExpr:
		return t.result(e, result)
	case *ast.Ident:
		if v, ok := t.pkg.Info.Uses[e].(*types.Var); ok {
			return t.variable(v)
		}
	}
	return untraced
}

// variable returns the sources of a variable, a field or a result. A cycle adds none.
func (t *tracer) variable(v *types.Var) []source {
	v = v.Origin()
	return t.once(v, func() []source {
		found := t.stored(v)
		switch {
		case v.Kind() == types.ParamVar:
			return union(found, t.passed(v))
		case len(found) == 0 && v.IsField() && v.Exported() && v.Pkg() == t.pkg.Types:
			return []source{{input: Input{Object: v}}}
		}
		return found
	})
}

func (t *tracer) once(v *types.Var, trace func() []source) []source {
	found, ok := t.known[v]
	if !ok {
		t.known[v] = nil
		if found = trace(); len(found) == 0 {
			found = untraced
		}
		t.known[v] = found
	}
	return found
}

func (t *tracer) stored(v *types.Var) (found []source) {
	for _, store := range t.pkg.Stores(v) {
		if !store.Test {
			found = union(found, t.sources(store.Value, store.Result))
		}
	}
	return found
}

func (t *tracer) passed(param *types.Var) (found []source) {
	f := t.owners[param]
	if f == nil || f.Obj == nil {
		return untraced
	}
	i := slices.Index(f.Operands, param)
	for _, call := range f.Callers {
		if operands := call.Operands(callgraph.Target{Bound: call.Receiver() != nil}); !call.In.Test && i < len(operands) {
			found = union(found, t.sources(operands[i], 0))
		}
	}
	switch {
	case len(found) > 0:
		return found
	case f.Obj.Exported():
		return []source{{input: Input{f.Obj, i}}}
	}
	return untraced
}

func (t *tracer) result(call *ast.CallExpr, i int) []source {
	fn, ok := typeutil.Callee(t.pkg.Info, call).(*types.Func)
	if !ok {
		return untraced
	}
	switch reader := kube.Lookup(fn).Reader; reader {
	case kube.APIReader, kube.ManagerClient:
		return []source{{reader: reader}}
	case kube.WrappedClient:
		return t.sources(call.Args[0], 0)
	case kube.NewClient:
		if options, ok := call.Args[len(call.Args)-1].(*ast.CompositeLit); ok && !slices.ContainsFunc(options.Elts, setsCache) {
			return []source{{reader: kube.APIReader}}
		}
	}
	f := t.pkg.FuncOf(fn)
	if f == nil {
		return untraced
	}
	results := f.Sig.Results()
	return t.once(results.At(i), func() (found []source) {
		for _, ret := range f.Returns {
			switch len(ret.Results) {
			case results.Len():
				found = union(found, t.sources(ret.Results[i], 0))
			case 1:
				found = union(found, t.sources(ret.Results[0], i))
			default:
				found = union(found, t.stored(results.At(i)))
			}
		}
		return found
	})
}

func setsCache(option ast.Expr) bool {
	pair, ok := option.(*ast.KeyValueExpr)
	return !ok || pair.Key.(*ast.Ident).Name == "Cache"
}

// union changes neither list.
func union(a, b []source) []source {
	if len(a) == 0 {
		return b
	}
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(slices.Clip(a), s)
		}
	}
	return a
}

// clients replaces a struct that embeds a client by that client.
func (t *tracer) clients(sources []source) (found []source) {
	for _, s := range sources {
		client := []source{s}
		if s.concrete != nil {
			_, index, _ := types.LookupFieldOrMethod(s.concrete, true, nil, "Get")
			if fields, ok := s.concrete.Underlying().(*types.Struct); ok && len(index) == 2 {
				client = t.variable(fields.Field(index[0]))
			}
		}
		found = union(found, client)
	}
	return found
}

// isReader reports whether the sources are all one kind of client.
func (t *tracer) isReader(sources []source, kind kube.ReaderSource) bool {
	return slices.Equal(t.clients(sources), []source{{reader: kind}})
}
