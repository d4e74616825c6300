package callback

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A search follows func values back from where they are used to where they are written.
type search struct {
	*Result
	pass *analysis.Pass
	pkg  *ir.Package

	imported map[types.Object]*use
	exported map[types.Object]*use
	listed   map[listing]int // index in Callbacks
	visited  map[visit]bool  // whether the visit led to a parameter
	// adapters holds the func values that are given a named type, whose methods may call them.
	adapters map[string][]inspector.Cursor
	filters  *filters
	// recovers is false if the package turns off the recovery of Reconcile.
	recovers bool
}

// A demand is a role on its way to the functions that play it.
type demand struct {
	role
	site   inspector.Cursor
	filter ast.Expr
	// adapted says that the value is called by a callback rather than being
	// one. It becomes a callback of its own only if a caller supplied it.
	adapted bool
	// resultOf is the function whose result is being followed. Its arguments
	// are followed at that one call, not at all of them.
	resultOf *callgraph.Func
}

type listing struct {
	target callgraph.Target
	kind   kube.CallbackKind
	site   inspector.Cursor // of an imported function, which is reported there
}

type visit struct {
	place   any // a *types.Var, an ast.Expr for an element, or a *callgraph.Func for its body or its results
	results bool
	role
	filter  ast.Expr
	adapted bool
}

func newSearch(pass *analysis.Pass, pkg *ir.Package) *search {
	s := &search{
		Result: &Result{
			byFunc:   map[*callgraph.Func][]Callback{},
			roots:    map[*callgraph.Func]Root{},
			forwards: map[*callgraph.Call]bool{},
		},
		pass:     pass,
		pkg:      pkg,
		imported: map[types.Object]*use{},
		exported: map[types.Object]*use{},
		listed:   map[listing]int{},
		visited:  map[visit]bool{},
		adapters: map[string][]inspector.Cursor{},
		filters:  newFilters(pkg),
		recovers: true,
	}
	for _, f := range pass.AllObjectFacts() {
		s.imported[f.Object] = f.Fact.(*use)
	}
	return s
}

// follow gives d's role to the functions that e may stand for. It reports
// whether a caller supplies the value, as an argument.
func (s *search) follow(e ast.Expr, d demand) bool {
	if elements := s.pkg.Entries(e); len(elements) > 0 {
		return s.once(e, false, d, func() (supplied bool) {
			for _, element := range elements {
				supplied = s.follow(element, d) || supplied
			}
			return supplied
		})
	}
	var obj types.Object
	switch e := access.Bare(s.pkg.Info, e).(type) {
	case nil:
		return false
	case *ast.CallExpr:
		return s.followResult(e, d)
	case *ast.Ident:
		obj = s.pkg.Info.Uses[e]
	case *ast.SelectorExpr:
		obj = s.pkg.Info.Uses[e.Sel]
	}
	if v, ok := obj.(*types.Var); ok && v.Pkg() == s.pkg.Types {
		return s.once(v.Origin(), false, d, func() bool { return s.followVariable(v.Origin(), d) })
	}
	for _, target := range s.pkg.Resolve(e).List {
		s.found(target, false, d)
	}
	return false
}

func (s *search) once(place any, results bool, d demand, follow func() bool) bool {
	key := visit{place, results, d.role, d.filter, d.adapted}
	supplied, seen := s.visited[key]
	if !seen {
		s.visited[key] = false
		supplied = follow()
		s.visited[key] = supplied
	}
	return supplied
}

func (s *search) followVariable(v *types.Var, d demand) (supplied bool) {
	if f := s.pkg.Owner(v); f != nil && signature(v.Type()) != nil && f != d.resultOf {
		s.followParameter(f, v, d)
		supplied = true
	}
	if v.IsField() && v.Exported() {
		s.addSlot(v, slot{Role: s.filtered(d)})
	}
	for _, store := range s.pkg.Stores(v) {
		if !store.Test && s.follow(store.Value, d) {
			supplied = true
		}
	}
	return supplied
}

func (s *search) followParameter(f *callgraph.Func, v *types.Var, d demand) {
	at := slot{Operand: slices.Index(f.Operands, v), Role: d.role}
	if d.filter != nil {
		if at.Filter = 1 + slices.Index(f.Operands, s.pkg.Resolve(d.filter).Param); at.Filter == 0 {
			at.Role = s.filtered(d)
		}
	}
	if v.Kind() == types.RecvVar {
		for _, value := range s.adapters[kube.TypeName(v.Type())] {
			s.follow(value.Node().(ast.Expr), demand{role: at.Role, site: value})
		}
	}
	if f.Obj != nil && f.Obj.Exported() {
		s.addSlot(f.Obj, at)
	}
	for _, call := range s.callersOf(f) {
		if !call.In.Test {
			s.followArgument(call, at)
		}
	}
}

// callersOf includes the calls of a literal through a local variable.
func (s *search) callersOf(f *callgraph.Func) []*callgraph.Call {
	if f.Obj != nil || f.Parent == nil {
		return f.Callers
	}
	return slices.DeleteFunc(slices.Clone(f.Parent.Calls), func(call *callgraph.Call) bool {
		return len(call.List) != 1 || call.List[0].Func != f
	})
}

func (s *search) followArgument(call *callgraph.Call, at slot) {
	operands := call.Operands(callgraph.Target{Bound: call.Receiver() != nil})
	if at.Operand >= len(operands) || operands[at.Operand] == nil {
		return
	}
	d := demand{role: at.Role, filter: s.filters.before(call.Cursor)}
	if at.Filter > 0 {
		d.filter = operands[at.Filter-1]
	}
	d.site, _ = call.Cursor.FindNode(operands[at.Operand])
	s.follow(operands[at.Operand], d)
}

// followResult follows what a call returns, and the arguments that this wraps.
func (s *search) followResult(e *ast.CallExpr, d demand) (supplied bool) {
	fn, ok := typeutil.Callee(s.pkg.Info, e).(*types.Func)
	if !ok || !s.pkg.Owns(fn.Pkg()) {
		return false
	}
	var wraps []slot
	if f := s.pkg.FuncOf(fn); f != nil {
		wraps = s.wraps(f)
		inner := d
		inner.resultOf = f
		supplied = s.once(f, true, d, func() bool { return s.followReturns(f, inner) })
	} else {
		s.found(callgraph.Target{Obj: fn.Origin()}, true, d)
		if fact := s.imported[fn.Origin()]; fact != nil {
			wraps = fact.Wraps
		}
	}
	for _, wrapped := range wraps {
		if i := wrapped.Operand - receivers(fn.Signature()); i >= 0 && i < len(e.Args) {
			inner := d
			inner.NoTombstone = d.NoTombstone || wrapped.Role.NoTombstone
			inner.Copied |= wrapped.Role.Copied
			supplied = s.follow(e.Args[i], inner) || supplied
		}
	}
	return supplied
}

func (s *search) followReturns(f *callgraph.Func, d demand) (supplied bool) {
	for _, ret := range f.Returns {
		for _, result := range ret.Results {
			if signature(s.pkg.Info.TypeOf(result)) != nil {
				supplied = s.follow(result, d) || supplied
			}
		}
	}
	return supplied
}

// found records that target, or its result, plays d's role.
func (s *search) found(target callgraph.Target, result bool, d demand) {
	if d.adapted && d.Kind != 0 || target.Func == nil && (d.Kind == 0 || !s.pkg.Owns(target.Obj.Pkg())) {
		return
	}
	if d.Kind != 0 {
		s.list(target, result, d)
		d.Root = kube.RootCallback
	}
	f := target.Func
	if f == nil {
		return
	}
	d.Recovered = d.Recovered || d.Root.RecoversByDefault(f.Sig) && (s.recovers || d.Root != kube.RootReconcile)
	if known, ok := s.roots[f]; !ok || known.Recovered && !d.Recovered {
		s.roots[f] = Root{Kind: d.Root, Func: f, Recovered: d.Recovered}
	}
	s.once(f, false, d, func() bool {
		s.followAdapted(f, d)
		return false
	})
}

func (s *search) list(target callgraph.Target, result bool, d demand) {
	key := listing{target: callgraph.Target{Func: target.Func, Obj: target.Obj}, kind: d.Kind}
	c := Callback{Kind: d.Kind, Func: target.Func, Site: d.site}
	var sig *types.Signature
	if target.Func != nil {
		sig = target.Func.Sig
	} else {
		c.Imported, c.Returned, key.site = target.Obj, result, d.site
		if sig = signature(target.Obj.Type()); result {
			sig = signature(sig.Results().At(0).Type())
		}
	}
	if sig == nil {
		return
	}
	i, ok := s.listed[key]
	if !ok {
		i, s.listed[key] = len(s.Callbacks), len(s.Callbacks)
		c.Objects = slices.DeleteFunc(kube.Objects(sig), func(o kube.Object) bool { return d.Copied>>o.Param&1 != 0 })
		s.Callbacks = append(s.Callbacks, c)
	}
	s.Callbacks[i].Registrations++
	if d.Kind.SeesTombstones(sig) && !s.filtered(d).NoTombstone {
		s.Callbacks[i].Tombstone = true
	}
}

// filtered returns d's role behind its filter.
func (s *search) filtered(d demand) role {
	if d.Kind == kube.OnDelete && d.filter != nil && !s.filters.admitsTombstones(d.filter) {
		d.NoTombstone = true
	}
	return d.role
}

func (s *search) fact(obj types.Object) *use {
	if s.exported[obj] == nil {
		s.exported[obj] = new(use)
	}
	return s.exported[obj]
}

func (s *search) addSlot(obj types.Object, at slot) {
	if fact := s.fact(obj); !slices.Contains(fact.Slots, at) {
		fact.Slots = append(fact.Slots, at)
	}
}

func (s *search) export() {
	for _, f := range s.pkg.Funcs {
		if f.Obj != nil && f.Obj.Exported() {
			if wraps := s.wraps(f); len(wraps) > 0 {
				s.fact(f.Obj).Wraps = wraps
			}
		}
	}
	for obj, fact := range s.exported {
		s.pass.ExportObjectFact(obj, fact)
	}
}

// signature returns nil unless t is a func type.
func signature(t types.Type) *types.Signature {
	if t == nil {
		return nil
	}
	sig, _ := t.Underlying().(*types.Signature)
	return sig
}

func receivers(sig *types.Signature) int {
	if sig.Recv() != nil {
		return 1
	}
	return 0
}
