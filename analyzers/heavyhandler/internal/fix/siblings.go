package fix

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

func (x *fixer) findSiblings() {
	join := func(c callback.Callback, f *callgraph.Func) {
		if key := x.registrationOf(c); !slices.Contains(x.siblings[key], f) {
			x.siblings[key] = append(x.siblings[key], f)
		}
	}
	for _, c := range x.callbacks.Callbacks {
		if c.Func != nil && c.Kind.IsHandler() {
			x.handlerAt[c.Site.Node()] = c
			join(c, c.Func)
		}
	}
	// A callback knows only the first place that registers it.
	for c := range x.Root.Preorder((*ast.CompositeLit)(nil)) {
		handlers := x.handlersIn(c.Node().(*ast.CompositeLit))
		for _, h := range handlers {
			for _, other := range handlers {
				join(h, other.Func)
			}
		}
	}
}

// handlersIn returns the package's functions that a literal gives to an informer.
func (x *fixer) handlersIn(literal *ast.CompositeLit) (handlers []callback.Callback) {
	for _, element := range literal.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok || nameIn(pair.Key) == nil {
			return nil
		}
		f := x.FuncAt(pair.Value)
		if named, ok := x.Info.Uses[nameIn(pair.Value)].(*types.Func); ok {
			f = x.FuncOf(named.Origin())
		}
		for _, h := range x.callbacks.For(f) {
			if f != nil && h.Kind <= kube.OnDelete && h.Kind == kube.FieldCallback(x.Info.TypeOf(literal), nameIn(pair.Key).Name) {
				handlers = append(handlers, h)
			}
		}
	}
	return handlers
}

// nameIn returns f for the expressions f and x.f, and otherwise nil.
func nameIn(e ast.Node) *ast.Ident {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return selector.Sel
	}
	name, _ := e.(*ast.Ident)
	return name
}

// registrationOf returns what a handler has in common with those that are
// registered with it: a literal, a function, or the type of its receiver.
func (x *fixer) registrationOf(c callback.Callback) any {
	if c.Kind == kube.MapFunc {
		return c.Site.Node() // each watch has a goroutine of its own
	}
	if c.Func != nil && c.Func.Cursor == c.Site && c.Func.Sig.Recv() != nil {
		return ownerType(c.Func)
	}
	if c.Site.ParentEdgeKind() == edge.AssignStmt_Rhs {
		if literal := x.literalBehind(c.Site.Parent().Node().(*ast.AssignStmt).Lhs[c.Site.ParentEdgeIndex()]); literal != nil {
			return literal
		}
	}
	for cur := range c.Site.Parent().Enclosing((*ast.CompositeLit)(nil), (*ast.FuncLit)(nil), (*ast.FuncDecl)(nil)) {
		return cur.Node()
	}
	return c.Site.Node()
}

// literalBehind returns the literal that funcs began as, given funcs.DeleteFunc, or nil.
func (x *fixer) literalBehind(field ast.Expr) ast.Node {
	selector, ok := field.(*ast.SelectorExpr)
	if !ok || stmt.Var(x.Info, selector.X) == nil {
		return nil
	}
	for _, store := range x.Stores(stmt.Var(x.Info, selector.X)) {
		value := store.Value
		if address, ok := value.(*ast.UnaryExpr); ok {
			value = address.X
		}
		if literal, ok := value.(*ast.CompositeLit); ok {
			return literal
		}
	}
	return nil
}

// filtersBeside returns the filters of the function that registers h. They stay on the informer's goroutine.
func (x *fixer) filtersBeside(h callback.Callback) (filters []*callgraph.Func) {
	for _, c := range x.callbacks.Callbacks {
		if c.Kind == kube.Filter && c.Func != nil && c.Func != h.Func && x.Enclosing(c.Site.Parent()) == x.Enclosing(h.Site.Parent()) {
			filters = append(filters, c.Func)
		}
	}
	return filters
}
