package callback

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// filters knows which handlers stand behind which FilterFunc.
type filters struct {
	pkg *ir.Package
	// byValue is keyed by a handler's literal, constructor call or variable.
	byValue map[any]ast.Expr
	byType  map[string]ast.Expr
	answers map[*types.Var]dataflow.Truth
}

func newFilters(pkg *ir.Package) *filters {
	return &filters{pkg, map[any]ast.Expr{}, map[string]ast.Expr{}, map[*types.Var]dataflow.Truth{}}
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
		if signature(fs.pkg.Info.TypeOf(first.Key)) == nil {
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
