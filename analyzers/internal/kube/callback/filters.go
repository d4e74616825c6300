package callback

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// filters knows which handlers stand behind which FilterFunc.
type filters struct {
	pkg *callgraph.Package
	// byValue is keyed by a handler's literal, constructor call or variable.
	byValue map[any]ast.Expr
	byType  map[string]ast.Expr
	answers map[*types.Var]flow.Truth
}

func newFilters(pkg *callgraph.Package) *filters {
	return &filters{pkg, map[any]ast.Expr{}, map[string]ast.Expr{}, map[*types.Var]flow.Truth{}}
}

// note records what a FilteringResourceEventHandler literal filters.
func (fs *filters) note(cur inspector.Cursor) {
	literal := cur.Node().(*ast.CompositeLit)
	if len(literal.Elts) != 2 || !kube.IsFilteringHandler(fs.pkg.Info.TypeOf(literal)) {
		return
	}
	filter, handler := literal.Elts[0], literal.Elts[1]
	if first, ok := filter.(*ast.KeyValueExpr); ok {
		filter, handler = first.Value, handler.(*ast.KeyValueExpr).Value
		if first.Key.(*ast.Ident).Name == "Handler" {
			filter, handler = handler, filter
		}
	}
	fs.put(handler, filter)
}

func (fs *filters) put(handler, filter ast.Expr) {
	key := fs.key(handler)
	if key == nil || fs.byValue[key] != nil {
		return
	}
	fs.byValue[key] = filter
	fs.byType[kube.TypeName(fs.pkg.Info.TypeOf(handler))] = filter
	switch key := key.(type) {
	case *types.Var:
		for _, store := range fs.pkg.Stores(key) {
			fs.put(store.Value, filter)
		}
	case *ast.CallExpr:
		// A constructor that takes functions may be behind other filters at other calls.
		call := fs.pkg.CallAt(key)
		if call != nil && len(call.List) == 1 && call.List[0].Func != nil &&
			!slices.ContainsFunc(call.List[0].Func.Operands, func(v *types.Var) bool { return signature(v.Type()) != nil }) {
			for _, ret := range call.List[0].Func.Returns {
				if len(ret.Results) > 0 {
					fs.put(ret.Results[0], filter)
				}
			}
		}
	}
}

func (fs *filters) key(handler ast.Expr) any {
	switch e := access.Bare(fs.pkg.Info, handler).(type) {
	case *ast.UnaryExpr:
		return fs.key(e.X)
	case *ast.Ident:
		return fs.pkg.Info.ObjectOf(e)
	case *ast.SelectorExpr:
		return fs.pkg.Info.ObjectOf(e.Sel)
	case *ast.CompositeLit, *ast.CallExpr:
		return e
	}
	return nil
}

// before returns the filter in front of the handler at cur, or nil. For a
// function that wraps one handler in another it returns that call, which no
// one can show to admit a tombstone.
func (fs *filters) before(cur inspector.Cursor) ast.Expr {
	handler := cur.Node().(ast.Expr)
	if filter := fs.byValue[fs.key(handler)]; filter != nil {
		return filter
	}
	if cur.ParentEdgeKind() == edge.UnaryExpr_X {
		cur = cur.Parent()
	}
	if call, ok := cur.Parent().Node().(*ast.CallExpr); ok && !fs.pkg.Info.Types[call.Fun].IsType() {
		if t := fs.pkg.Info.TypeOf(call); t != nil && kube.IsInformerHandler(t) {
			return call
		}
	}
	return nil
}

// admitsTombstones reports whether filter is seen to return true for a tombstone on some path.
func (fs *filters) admitsTombstones(filter ast.Expr) bool {
	return slices.ContainsFunc(fs.pkg.Resolve(filter).List, func(t callgraph.Target) bool {
		return t.Func != nil && t.Func.Sig.Params().Len() == 1 && fs.answer(t.Func, t.Func.Sig.Params().At(0)).May(true)
	})
}

// beliefs holds, for a bool, its value and, for an error or a pointer, whether it is nil.
type beliefs = dataflow.Map[flow.Truth]

// A trial runs a function in thought, with a tombstone in one parameter.
type trial struct {
	*filters
	tombstone *types.Var
	vars      dataflow.Numbering[types.Object]
}

// answer returns what the last result of f is believed to be when param is a tombstone.
func (fs *filters) answer(f *callgraph.Func, param *types.Var) flow.Truth {
	if len(fs.pkg.Stores(param)) > 0 {
		return flow.Unknown // it unwraps the tombstone
	}
	if answer, ok := fs.answers[param]; ok {
		return answer
	}
	fs.answers[param] = 0
	t := &trial{filters: fs, tombstone: param}
	flow.Problem[beliefs]{
		Node: t.step,
		Edge: t.branch,
		Join: func(old, next beliefs) (beliefs, bool) {
			return old.Join(next, func(int, flow.Truth, flow.Truth) flow.Truth { return 0 })
		},
	}.Solve(f.Graph(), func(b beliefs, n ast.Node) {
		if ret, ok := n.(*ast.ReturnStmt); ok && len(ret.Results) == 0 {
			fs.answers[param] = flow.Unknown
		} else if ok {
			fs.answers[param] |= t.truth(b, ret.Results[len(ret.Results)-1])
		}
	})
	return fs.answers[param]
}

func (t *trial) step(b beliefs, n ast.Node) beliefs {
	assign, ok := n.(*ast.AssignStmt)
	if !ok {
		return b
	}
	for i, lhs := range assign.Lhs {
		var belief flow.Truth
		if len(assign.Rhs) == len(assign.Lhs) {
			belief = t.truth(b, assign.Rhs[i])
		} else if i == len(assign.Lhs)-1 {
			belief = t.truth(b, assign.Rhs[0])
		}
		if id, ok := lhs.(*ast.Ident); ok {
			b = b.Set(t.vars.Of(t.pkg.Info.ObjectOf(id)), belief)
		}
	}
	return b
}

func (t *trial) branch(b beliefs, e flow.Edge) (beliefs, bool) {
	switch {
	case e.Kind == flow.If:
		return b, t.truth(b, e.Cond).May(e.Holds)
	case e.Kind == flow.TypeCase && t.isTombstone(e.Tag):
		return b, t.matches(e.Cond) == e.Holds
	}
	return b, true
}

func (t *trial) isTombstone(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return ok && t.pkg.Info.Uses[id] == t.tombstone
}

// matches reports whether a tombstone has the type typ. It has no methods.
func (t *trial) matches(typ ast.Expr) bool {
	asserted := t.pkg.Info.TypeOf(typ)
	iface, ok := types.Unalias(asserted).(*types.Interface)
	return ok && iface.Empty() || kube.IsTombstone(asserted)
}

// truth returns the belief about e or, if it has several values, about the last.
func (t *trial) truth(b beliefs, e ast.Expr) flow.Truth {
	info := t.pkg.Info
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if info.Types[e].IsNil() {
			return flow.True
		}
		if belief := b.Get(t.vars.Of(info.Uses[e])); belief != 0 {
			return belief
		}
	case *ast.TypeAssertExpr:
		if t.isTombstone(e.X) {
			return flow.TruthOf(t.matches(e.Type))
		}
	case *ast.CallExpr:
		return t.result(e)
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return t.truth(b, e.X).Not()
		}
	case *ast.BinaryExpr:
		switch isNil := info.Types[e.Y].IsNil(); {
		case e.Op == token.LAND:
			return t.truth(b, e.X).And(t.truth(b, e.Y))
		case e.Op == token.LOR:
			return t.truth(b, e.X).Or(t.truth(b, e.Y))
		case e.Op == token.EQL && isNil:
			return t.truth(b, e.X)
		case e.Op == token.NEQ && isNil:
			return t.truth(b, e.X).Not()
		}
	}
	return flow.Constant(info, e)
}

// result believes that a function out of sight says no to a tombstone, or
// fails on it, unless it is made for them.
func (t *trial) result(e *ast.CallExpr) flow.Truth {
	call, i := t.pkg.CallAt(e), slices.IndexFunc(e.Args, t.isTombstone)
	switch {
	case call == nil:
		return flow.Unknown
	case kube.Lookup(call.Callee).NewError:
		return flow.False
	case i < 0:
		return flow.Unknown
	case kube.Lookup(call.Callee).Tombstones == kube.Accepted:
		return flow.True
	case len(call.List) == 1 && call.List[0].Func != nil:
		if f := call.List[0].Func; !f.Sig.Variadic() && f.Sig.Params().Len() == len(e.Args) {
			return t.answer(f, f.Sig.Params().At(i))
		}
	}
	return flow.False
}
