package alias

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
)

// An argument is the value of an operand, and its expression if it has one.
type argument struct {
	value value
	expr  ast.Expr
}

// An invocation is a call whose operands have been evaluated.
type invocation struct {
	args []argument
	// how tells where the call is, and through which functions it is made.
	how how
	// depth counts the func values that were followed to get here.
	depth int
	// home is that of the callee's call which this one stands for, or nil.
	home *home
}

// apply does what a callee does, and returns its results.
func (f *frame) apply(e effects, in invocation) []value {
	if f.recording {
		for _, w := range e.Writes {
			f.applyWrite(w, in)
		}
	}
	for _, c := range e.Calls {
		f.applyCall(c, in)
	}
	// Sources refer to the memory before the call, so look all up before storing.
	results := make([]value, len(e.Results))
	for i, s := range e.Results {
		if len(s) > 0 {
			results[i] = f.valueOfShape(s, in)
		}
	}
	places, values := make([]refs, len(e.Stores)), make([]value, len(e.Stores))
	for i, s := range e.Stores {
		if places[i] = f.placeOf(s.Place, in).at; len(places[i]) > 0 {
			values[i] = f.valueOfShape(s.Value, in)
		}
	}
	for i := range e.Stores {
		f.memory = f.memory.store(places[i], values[i])
	}
	return results
}

func (f *frame) applyWrite(w write, in invocation) {
	at, arg := f.placeOf(w.Place, in).at, in.argument(w.Place)
	if !at.foreign() || f.excludes(w.Option, in) {
		return
	}
	if w.Place.Path.block().within(pointee+objectMeta) && kube.IsUnstructuredObject(f.info.TypeOf(arg.expr)) {
		return // the callee's getter returns a copy
	}
	if name := objectType(f.info.TypeOf(arg.expr)); name != "" && w.Type != "" && name != w.Type {
		return // it is in another case of the callee's type switch
	}
	h := f.locate(w.How, in)
	h.onlyFor = w.Type
	if h.site == in.how.site && arg.expr != nil {
		h.site.object = arg.expr
		if rs := arg.value.whole(); len(rs) > 0 && isCached(rs[0]) && rs[0].path == "" {
			f.found.whole = append(f.found.whole, arg.expr)
		}
	}
	f.write(at, h)
}

// locate returns where a callee's write or call is as seen from this function:
// in place if it is in one of the function's own literals, else at the call.
func (f *frame) locate(h how, in invocation) how {
	if at := h.site.at; at != nil && contains(f.outermost, at) {
		return h
	} else if at != nil {
		h.Chain = chainOf(literalName).then(h.Chain)
	}
	return how{Chain: in.how.Chain.then(h.Chain), Decoded: h.Decoded, site: in.how.site}
}

func contains(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

func (in invocation) argument(s source) argument {
	if s.Kind != operand || s.Operand < 0 || s.Operand >= len(in.args) {
		return argument{}
	}
	return in.args[s.Operand]
}

// placeOf returns what a callee's source is in this function.
func (f *frame) placeOf(s source, in invocation) place {
	var start place
	switch {
	case s.Kind == operand:
		start.value = in.argument(s).value
	case s.Kind == captured:
		start = f.variable(s.variable)
	case s.Kind == cached && s.origin != nil && contains(f.outermost, s.origin.At):
		start.value = f.cachedValue(s.origin)
	case s.Kind == cached:
		origin := f.origin(f.call, s.Read)
		origin.negated = s.Negated
		start.value = f.cachedValue(origin)
	case s.Global != "":
		if v := f.global(s.Global); v != nil {
			start = f.variable(v)
		}
	}
	return f.memory.walk(start, s.Path)
}

// global returns the named variable of this package or of one that it imports.
func (f *frame) global(name string) *types.Var {
	dot := strings.LastIndexByte(name, '.')
	for _, pkg := range slices.Concat(f.pkg.Types.Imports(), []*types.Package{f.pkg.Types}) {
		if pkg.Path() == name[:dot] {
			v, _ := pkg.Scope().Lookup(name[dot+1:]).(*types.Var)
			return v
		}
	}
	return nil
}

// valueOfShape builds a value of a callee's in this function's memory.
func (f *frame) valueOfShape(s shape, in invocation) value {
	made := f.allocate(local, f.call)
	if len(s) == 0 {
		return valueOf(ref{root: made})
	}
	var changed value
	for i := 0; i < len(s); {
		var v value
		at := s[i].At
		for ; i < len(s) && s[i].At == at; i++ {
			from := s[i].From
			switch {
			case from.Kind == local:
				v = v.union(valueOf(ref{root: made, path: at}))
			case from.Short:
				v = v.union(shortened(f.memory.read(f.placeOf(from, in))))
			default:
				v = v.union(f.memory.read(f.placeOf(from, in)))
			}
		}
		changed = changed.with(at, v)
	}
	f.memory = f.memory.set(made, changed)
	return f.memory.load(refs{{root: made}})
}

// exported returns h without the positions that a declared function's callers must not see.
func (f *frame) exported(h how) how {
	h.onlyFor = ""
	if f.fn.Obj != nil {
		h.site = site{}
	}
	return h
}
