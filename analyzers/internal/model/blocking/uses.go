package blocking

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A Use is something done with a value, whose work depends on what the value
// is. The zero Use is the call of a func.
type Use struct {
	// Read is a Get or a List by controller-runtime's client.
	Read bool
	// Method is called through an interface of the user's.
	Method string
}

// A Need is a use of a value that only the package's importers know.
type Need struct {
	Input Input
	Use   Use
	Chain []string
}

// Needs returns the inputs that f uses, itself or through this package's functions.
func (r *Result) Needs(f *callgraph.Func) []Need {
	if needs, ok := r.needs[f]; ok {
		return needs
	}
	r.needs[f] = nil
	s := r.scan(f)
	var needs []Need
	add := func(n Need, via []string) {
		if !slices.ContainsFunc(needs, func(m Need) bool { return m.Input == n.Input && m.Use == n.Use }) {
			needs = append(needs, Need{n.Input, n.Use, join(via, n.Chain)})
		}
	}
	for _, n := range s.needed {
		add(n, nil)
	}
	for _, callee := range s.entered {
		for _, n := range r.Needs(callee.Func) {
			add(n, callee.chain)
		}
	}
	r.needs[f] = needs
	return needs
}

// Given returns the work of a use of e or, if that depends on this package's importers, their inputs.
func (r *Result) Given(e ast.Expr, use Use, chain []string) (Cause, []Need) {
	s := &scan{Result: r}
	cause := s.use(value{sources: r.tracer.sources(e, 0)}, use, chain)
	return cause, s.needed
}

// use returns the work of a read through v, or of a call of its method.
func (s *scan) use(v value, use Use, chain []string) Cause {
	// A function's callers decide for it, but a literal that escapes has none.
	if s.depends(v.param, use, chain) && slices.Contains(s.in.Operands, v.param) {
		return Cause{}
	}
	sources := v.sources
	if use.Read {
		sources = s.tracer.clients(sources)
	}
	switch {
	case !slices.ContainsFunc(sources, func(from source) bool { return from.input.Object == nil }):
		for _, from := range sources {
			s.needed = append(s.needed, Need{from.input, use, chain})
		}
	case !use.Read:
		return s.value(s.methods(sources, use.Method), chain)
	case s.tracer.isReader(sources, kube.APIReader):
		return Cause{kube.APIRead, chain}
	}
	return Cause{}
}

// methods returns the method of this name of each source.
func (r *Result) methods(sources []source, name string) callgraph.Targets {
	all := callgraph.Targets{Complete: true}
	for _, from := range sources {
		if from.concrete == nil {
			return callgraph.Targets{}
		}
		method, _, _ := types.LookupFieldOrMethod(from.concrete, true, r.pkg.Types, name)
		targets := r.pkg.Wiring(method)
		all.List, all.Complete = append(all.List, targets.List...), all.Complete && targets.Complete
	}
	return all
}

// dispatch returns the work of a call through an interface of the user's, by
// what the receiver holds. A loop over several does the work of each.
func (s *scan) dispatch(call *callgraph.Call) (worst Cause) {
	use := Use{Method: call.Callee.Name()}
	elements, each := s.pkg.Elements(call.Receiver())
	if !each {
		return s.use(s.tracer.receiver(call), use, nil)
	}
	for _, e := range elements {
		worst = worse(worst, s.use(value{sources: s.tracer.sources(e, 0)}, use, nil))
	}
	return worst
}

// tabled returns the work of a call of an element of a slice or a map of funcs.
func (s *scan) tabled(fun ast.Expr) (worst Cause) {
	elements, each := s.pkg.Elements(fun)
	for _, e := range elements {
		cause := s.value(s.pkg.Resolve(e), nil)
		if cause.Work == 0 && !each {
			return Cause{}
		}
		worst = worse(worst, cause)
	}
	return worst
}

// runtimeRead returns the work of a Get or a List by controller-runtime's client.
func (s *scan) runtimeRead(call *callgraph.Call, op kube.Request) Cause {
	client := s.tracer.receiver(call)
	if op.Object >= 0 && op.Object < len(call.Expr.Args) && kube.IsUnstructured(s.pkg.Info.TypeOf(call.Expr.Args[op.Object])) &&
		s.tracer.isReader(client.sources, kube.ManagerClient) && !s.cachesUnstructured() {
		client.sources = []source{{reader: kube.APIReader}}
	}
	cause := s.use(client, Use{Read: true}, []string{Name(call.Callee, s.pkg.Types)})
	if cause.Work == 0 && op.Verb == kube.List {
		return s.direct(kube.CacheList, call.Callee)
	}
	return cause
}

// setsUnstructured reports whether the package tells a client to cache unstructured objects too.
func setsUnstructured(pkg *callgraph.Package) bool {
	for cur := range pkg.Root.Preorder((*ast.Ident)(nil)) {
		if kube.IsCacheUnstructuredOption(pkg.Info.Uses[cur.Node().(*ast.Ident)]) {
			return true
		}
	}
	return false
}
