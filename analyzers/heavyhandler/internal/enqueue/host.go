package enqueue

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A host is where a new queue and its worker live: in the fields and methods
// of the handlers' type or, if named is nil, in locals at the registration.
type host struct {
	named  *types.Named
	fields *ast.StructType
	// owner holds the value of that type at the registration.
	owner *types.Var
	// run is the method that starts the worker, and literal makes the queue.
	// Each is nil if the registration does that itself.
	run     *callgraph.Func
	literal *ast.CompositeLit
	// lifetime is a context or a stop channel, of run or at the registration.
	lifetime *types.Var
}

func (m *mender) findHost(p *plan) *host {
	lifetime := m.lifetimeAt(p)
	if h := m.typeHost(p); h != nil && m.registersOnce(p) {
		if h.run = m.runMethod(h, p); h.run != nil && h.run != p.call.In.Outermost() && p.context == nil {
			h.lifetime, h.literal = lifetimeOf(h.run), m.onlyLiteral(h, p)
			if h.literal != nil || m.madeAtRegistration(h, p) {
				return h
			}
		}
		if lifetime != nil && (p.context == nil || p.context == lifetime) {
			h.run, h.literal, h.lifetime = nil, nil, lifetime
			return h
		}
	}
	if lifetime == nil || slices.ContainsFunc(p.jobs(), func(j *job) bool { return !p.stmt.Contains(j.fn.Cursor) }) {
		return nil
	}
	p.context = nil // the local functions capture it
	return &host{lifetime: lifetime}
}

// typeHost returns the struct type, declared in this file, that all jobs belong to.
func (m *mender) typeHost(p *plan) *host {
	h := new(host)
	for _, j := range p.jobs() {
		owners := slices.DeleteFunc(m.captured(j.fn), func(v *types.Var) bool { return v != nil && v == p.context })
		if j.fn.Obj != nil {
			owners = []*types.Var{j.owner}
		}
		if len(owners) != 1 || owners[0] == nil || h.owner != nil && h.owner != owners[0] {
			return nil
		}
		h.owner = owners[0]
		if recv := j.fn.Sig.Recv(); recv != nil && (recv.Name() == "" || recv.Name() == "_" || recv.Type() == gotype.Deref(recv.Type())) {
			return nil
		}
	}
	if p.readsStore() && slices.ContainsFunc(m.filterNeeds(p), func(v *types.Var) bool { return v != h.owner }) {
		return nil
	}
	pointer, _ := h.owner.Type().(*types.Pointer)
	if pointer == nil || len(m.pkg.Stores(h.owner)) > 1 {
		return nil
	}
	named, _ := pointer.Elem().(*types.Named)
	if named == nil || named.Obj().Parent() != m.pkg.Types.Scope() {
		return nil
	}
	moved := p.functions()
	if literal := m.pkg.FuncAt(p.filter); literal != nil {
		moved = append(moved, literal)
	}
	if h.named = named.Origin(); slices.ContainsFunc(moved, func(f *callgraph.Func) bool { return !h.sharesTypeParams(f) }) {
		return nil
	}
	if spec := m.specOf(h.named); spec != nil && contains(fileOf(p.stmt).Node(), spec) {
		h.fields, _ = spec.Type.(*ast.StructType)
	}
	unkeyed := func(cur inspector.Cursor) bool {
		literal, ok := cur.Node().(*ast.CompositeLit)
		return ok && !isKeyed(literal)
	}
	if h.fields == nil || slices.ContainsFunc(m.constructions(h.named), unkeyed) {
		return nil
	}
	return h
}

// filterNeeds returns the variables that the FilterFunc takes from around the registration.
func (m *mender) filterNeeds(p *plan) []*types.Var {
	if literal := m.pkg.FuncAt(p.filter); literal != nil {
		return m.captured(literal)
	}
	return slices.Collect(maps.Keys(m.mentioned(p.filter)))
}

// receiverType returns the host's type as a method's receiver spells it.
func (h *host) receiverType() string {
	var params []string
	for param := range h.named.TypeParams().TypeParams() {
		params = append(params, param.Obj().Name())
	}
	if len(params) == 0 {
		return "*" + h.named.Obj().Name()
	}
	return "*" + h.named.Obj().Name() + "[" + strings.Join(params, ", ") + "]"
}

// sharesTypeParams reports whether f's code means the same in a method of the
// host: it stands in one that has the type's parameters under their declared names.
func (h *host) sharesTypeParams(f *callgraph.Func) bool {
	recv := f.Outermost().Sig.Recv()
	return h.named.TypeParams() == nil ||
		recv != nil && types.TypeString(recv.Type(), func(*types.Package) string { return "" }) == h.receiverType()
}

func (m *mender) specOf(named *types.Named) *ast.TypeSpec {
	if m.specs == nil {
		m.specs = map[types.Object]*ast.TypeSpec{}
		for cur := range m.pkg.Root.Preorder((*ast.TypeSpec)(nil)) {
			spec := cur.Node().(*ast.TypeSpec)
			m.specs[m.info.Defs[spec.Name]] = spec
		}
	}
	return m.specs[named.Obj()]
}

func isKeyed(literal *ast.CompositeLit) bool {
	if len(literal.Elts) == 0 {
		return true
	}
	_, ok := literal.Elts[0].(*ast.KeyValueExpr)
	return ok
}

// captured returns the variables that a literal takes from the functions
// around it. A nil stands for their constants and types.
func (m *mender) captured(f *callgraph.Func) (outer []*types.Var) {
	for id := range f.Cursor.Preorder((*ast.Ident)(nil)) {
		obj := m.info.Uses[id.Node().(*ast.Ident)]
		if obj == nil || obj.Parent() == nil || obj.Parent() == m.pkg.Types.Scope() ||
			!declares(f.Outermost().Cursor.Node(), obj) || declares(f.Cursor.Node(), obj) {
			continue
		}
		if v, _ := obj.(*types.Var); !slices.Contains(outer, v) {
			outer = append(outer, v)
		}
	}
	return outer
}

// registersOnce reports whether one value of the type is seen to get only one informer here.
func (m *mender) registersOnce(p *plan) bool {
	f := p.call.In
	if f.Obj == nil || inLoop(p.stmt) {
		return false
	}
	if f.Sig.Recv() == nil && !slices.ContainsFunc(p.jobs(), func(j *job) bool {
		return slices.ContainsFunc(append(m.captured(j.fn), j.owner), func(v *types.Var) bool { return slices.Contains(f.Operands, v) })
	}) {
		return true // a constructor
	}
	calls := callsOf(f)
	return !m.repeats(f) && (len(calls) == 0 || len(calls) == 1 && !inLoop(calls[0].Cursor))
}

func inLoop(cur inspector.Cursor) bool {
	for range cur.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return true
	}
	return false
}

// repeats reports whether a root may reach f, which then runs again and again, and with a short-lived context.
func (m *mender) repeats(f *callgraph.Func) bool {
	seen := map[*callgraph.Func]bool{}
	for todo := []*callgraph.Func{f}; len(todo) > 0; todo = todo[1:] {
		g := todo[0]
		if g == nil || seen[g] {
			continue
		}
		seen[g] = true
		if root, ok := m.callbacks.RootOf(g); ok && root.Kind != kube.RootRunnable {
			return true
		}
		todo = append(todo, g.Parent)
		for _, call := range callsOf(g) {
			todo = append(todo, call.In)
		}
	}
	return false
}

func (m *mender) runMethod(h *host, p *plan) *callgraph.Func {
	for _, name := range []string{"run", "start"} {
		for method := range h.named.Methods() {
			f := m.pkg.FuncOf(method)
			if f == nil || !strings.EqualFold(method.Name(), name) || fileOf(f.Cursor) != fileOf(p.stmt) || lifetimeOf(f) == nil {
				continue
			}
			if recv := f.Sig.Recv(); recv.Name() != "" && recv.Name() != "_" && recv.Type() != gotype.Deref(recv.Type()) && !m.repeats(f) {
				return f
			}
		}
	}
	return nil
}

func lifetimeOf(f *callgraph.Func) *types.Var {
	for param := range f.Sig.Params().Variables() {
		if param.Name() != "" && param.Name() != "_" && isLifetime(param.Type()) {
			return param
		}
	}
	return nil
}

func isLifetime(t types.Type) bool {
	channel, ok := t.Underlying().(*types.Chan)
	return kube.IsContext(t) || ok && channel.Dir() != types.SendOnly && types.Identical(channel.Elem(), types.NewStruct(nil, nil))
}

// lifetimeAt returns the context or stop channel at the registration: the one
// that an informer is run with, or else a parameter.
func (m *mender) lifetimeAt(p *plan) *types.Var {
	for _, call := range p.call.In.Calls {
		if kube.Lookup(call.Callee).Informer != kube.StartsInformers || len(call.Expr.Args) != 1 {
			continue
		}
		for v := range m.mentioned(call.Expr.Args[0]) {
			if isLifetime(v.Type()) && v.Parent().Contains(p.stmt.Node().Pos()) && v.Pos() < p.stmt.Node().Pos() {
				return v
			}
		}
	}
	if m.repeats(p.call.In) {
		return nil
	}
	for f := p.call.In; f != nil; f = f.Parent {
		if v := lifetimeOf(f); v != nil && len(m.pkg.Stores(v)) == 0 {
			return v
		}
	}
	return nil
}

// constructions returns the places outside tests that make a value of the type.
func (m *mender) constructions(named *types.Named) []inspector.Cursor {
	if m.made == nil {
		m.made = map[types.Type][]inspector.Cursor{}
		for cur := range m.pkg.Root.Preorder((*ast.CompositeLit)(nil), (*ast.CallExpr)(nil), (*ast.ValueSpec)(nil)) {
			var t types.Type
			switch n := cur.Node().(type) {
			case *ast.CompositeLit:
				t = gotype.Deref(m.info.TypeOf(n))
			case *ast.ValueSpec:
				t = m.info.TypeOf(n.Type)
			case *ast.CallExpr:
				if m.info.Uses[asIdent(n.Fun)] == types.Universe.Lookup("new") {
					t = m.info.TypeOf(n.Args[0])
				}
			}
			if in := m.pkg.Enclosing(cur); t != nil && (in == nil || !in.Test) && !isAssertion(cur) {
				if named, ok := t.(*types.Named); ok {
					t = named.Origin()
				}
				m.made[t] = append(m.made[t], cur)
			}
		}
	}
	return m.made[named]
}

// isAssertion reports whether cur is in "var _ Interface = &T{}".
func isAssertion(cur inspector.Cursor) bool {
	for spec := range cur.Enclosing((*ast.ValueSpec)(nil)) {
		return isBlank(spec.Node().(*ast.ValueSpec).Names[0])
	}
	return false
}

// madeAtRegistration reports whether every value of the type passes the registration on its way to Run.
func (m *mender) madeAtRegistration(h *host, p *plan) bool {
	made := m.constructions(h.named)
	return len(made) == 1 && m.pkg.Enclosing(made[0]) == p.call.In && p.stmt.Parent().Node() == p.call.In.Body
}

// onlyLiteral returns the literal that makes every value of the type, if it is in this file.
func (m *mender) onlyLiteral(h *host, p *plan) *ast.CompositeLit {
	made := m.constructions(h.named)
	if len(made) != 1 || fileOf(made[0]) != fileOf(p.stmt) {
		return nil
	}
	literal, _ := made[0].Node().(*ast.CompositeLit)
	return literal
}
