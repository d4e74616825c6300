package enqueue

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A registration is a call that gives an informer handlers which are all in plain sight.
type registration struct {
	call *callgraph.Call
	stmt inspector.Cursor
	// returnsStore says that the call makes the informer.
	returnsStore bool
	filter       ast.Expr
	handlers     []handler
}

// A handler is one of a registration's three functions.
type handler struct {
	kind kube.CallbackKind
	fn   *callgraph.Func
	// owner is the receiver of a method.
	owner *types.Var
}

func (m *mender) registrations() []*registration {
	var found []*registration
	for _, f := range m.pkg.Funcs {
		for _, call := range f.Calls {
			entry := kube.Lookup(call.Callee)
			i, returnsStore := entry.Handler, entry.Informer == kube.MakesInformer
			if entry.Informer != kube.AddsHandler && !returnsStore || f.Test || f.Generated || i >= len(call.Expr.Args) {
				continue
			}
			r := &registration{call: call, stmt: statement(call.Cursor), returnsStore: returnsStore}
			if m.readHandler(r, call.Expr.Args[i]) {
				found = append(found, r)
			}
		}
	}
	return found
}

func (m *mender) readHandler(r *registration, e ast.Expr) bool {
	if address, ok := e.(*ast.UnaryExpr); ok && address.Op == token.AND {
		e = address.X
	}
	if literal, ok := e.(*ast.CompositeLit); ok {
		return !slices.ContainsFunc(literal.Elts, func(elt ast.Expr) bool { return !m.readField(r, literal, elt) })
	}
	v := m.variable(e)
	if v == nil {
		return false
	}
	if stores := m.pkg.Stores(v); len(stores) == 1 && stores[0].In == r.call.In && m.countUses(r.call.In.Cursor, v) == 1 &&
		m.readHandler(r, stores[0].Value) {
		return true
	}
	r.handlers = nil
	for i, name := range []string{"OnAdd", "OnUpdate", "OnDelete"} {
		obj, index, _ := types.LookupFieldOrMethod(v.Type(), true, nil, name)
		method, ok := obj.(*types.Func)
		if !ok || len(index) > 1 || m.pkg.FuncOf(method) == nil {
			return false
		}
		r.handlers = append(r.handlers, handler{kube.OnAdd + kube.CallbackKind(i), m.pkg.FuncOf(method), v})
	}
	return true
}

func (m *mender) readField(r *registration, literal *ast.CompositeLit, elt ast.Expr) bool {
	pair, ok := elt.(*ast.KeyValueExpr)
	if !ok || asIdent(pair.Key) == nil {
		return false
	}
	name, owner := asIdent(pair.Key).Name, m.info.TypeOf(literal)
	switch kind := kube.FieldCallback(owner, name); {
	case m.info.Types[pair.Value].IsNil():
		return true
	case kind == kube.Filter:
		ok, r.filter = r.filter == nil, pair.Value
		return ok
	case kind != 0:
		targets := m.pkg.Resolve(pair.Value)
		if !targets.Complete || len(targets.List) != 1 || targets.List[0].Func == nil {
			return false
		}
		h := handler{kind: kind, fn: targets.List[0].Func}
		if sel, ok := pair.Value.(*ast.SelectorExpr); ok {
			h.owner = m.receiverOf(sel)
		}
		r.handlers = append(r.handlers, h)
		return true
	case name == "Handler":
		return m.readHandler(r, pair.Value)
	}
	return kube.TypeName(owner) == cachePath+".InformerOptions"
}

// receiverOf returns c for c.method, if the method is c's own.
func (m *mender) receiverOf(sel *ast.SelectorExpr) *types.Var {
	if s := m.info.Selections[sel]; s != nil && s.Kind() == types.MethodVal && len(access.Fields(s)) == 0 {
		return m.variable(sel.X)
	}
	return nil
}

func (m *mender) countUses(in inspector.Cursor, obj types.Object) int {
	n := 0
	for id := range in.Preorder((*ast.Ident)(nil)) {
		if m.info.Uses[id.Node().(*ast.Ident)] == obj {
			n++
		}
	}
	return n
}

// references returns the places outside tests that name each function of the package.
func (m *mender) references(f *callgraph.Func) []inspector.Cursor {
	if m.named == nil {
		m.named = map[types.Object][]inspector.Cursor{}
		for id := range m.pkg.Root.Preorder((*ast.Ident)(nil)) {
			if fn, ok := m.info.Uses[id.Node().(*ast.Ident)].(*types.Func); ok && fn.Pkg() == m.pkg.Types {
				if in := m.pkg.Enclosing(id); in == nil || !in.Test {
					m.named[fn.Origin()] = append(m.named[fn.Origin()], id)
				}
			}
		}
	}
	return m.named[f.Obj]
}

func (m *mender) usedAsValue(f *callgraph.Func) bool {
	return len(m.references(f)) > len(callsOf(f))
}

// callsOf leaves out the calls in tests, so that a package and its test variant get one fix.
func callsOf(f *callgraph.Func) []*callgraph.Call {
	return slices.DeleteFunc(slices.Clone(f.Callers), func(call *callgraph.Call) bool { return call.In.Test })
}

// newest returns the parameter of a handler that brings the object's latest state, or nil.
func newest(kind kube.CallbackKind, f *callgraph.Func) *types.Var {
	i := 0
	if kind == kube.OnUpdate {
		i = 1
	}
	if i >= f.Sig.Params().Len() {
		return nil
	}
	return f.Sig.Params().At(i)
}

// isAlias reports whether e is v, perhaps asserted or under another name.
func (m *mender) isAlias(e ast.Expr, v *types.Var) bool {
	for seen := (vars{}); ; {
		w := m.variable(access.Bare(m.info, e))
		if w == nil || w == v || seen[w] {
			return w != nil && w == v
		}
		stores := m.pkg.Stores(w)
		if len(stores) != 1 || stores[0].Result != 0 || w.Kind() != types.LocalVar {
			return false
		}
		seen[w], e = true, stores[0].Value
	}
}
