package callback

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

var valueNodes = []ast.Node{
	(*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.Ident)(nil), (*ast.SelectorExpr)(nil),
	(*ast.CallExpr)(nil), (*ast.IndexExpr)(nil), (*ast.IndexListExpr)(nil), (*ast.CompositeLit)(nil),
}

// findRegistrations looks at where each func value of the package is put.
func (s *search) findRegistrations() {
	var values []inspector.Cursor
	s.pkg.Root.Inspect(valueNodes, func(cur inspector.Cursor) bool {
		switch n := cur.Node().(type) {
		case *ast.FuncDecl:
			return written(s.pkg.FuncAt(n))
		case *ast.CompositeLit:
			s.filters.note(cur)
			s.noteRecovery(n)
		case ast.Expr:
			switch cur.ParentEdgeKind() {
			case edge.CallExpr_Args, edge.KeyValueExpr_Value, edge.CompositeLit_Elts,
				edge.AssignStmt_Rhs, edge.ValueSpec_Values, edge.ReturnStmt_Results:
				if tv := s.pkg.Info.Types[n]; tv.IsValue() && signature(tv.Type) != nil {
					values = append(values, cur)
				}
			}
			if f := s.pkg.FuncAt(n); f != nil {
				return written(f)
			}
		}
		return true
	})
	for _, value := range values {
		s.register(value)
	}
}

// written reports whether f is code that a person wrote for the product.
func written(f *callgraph.Func) bool { return f != nil && !f.Test && !f.Generated }

func (s *search) register(value inspector.Cursor) {
	e := value.Node().(ast.Expr)
	follow := func(r role, filter ast.Expr) {
		if r != (role{}) {
			s.follow(e, demand{role: r, site: value, filter: filter})
		}
	}
	to := s.destination(value)
	if to.typ != nil {
		if name := kube.TypeName(to.typ); name != "" {
			s.adapters[name] = append(s.adapters[name], value)
		}
		follow(role{Kind: kube.TypeCallback(to.typ), Root: kube.TypeRoot(to.typ)}, nil)
	}
	if to.field != nil {
		if kind := kube.FieldCallback(to.owner, to.field.Name()); kind != 0 {
			follow(role{Kind: kind}, s.filters.before(to.holder))
		}
		if fact := s.imported[to.field.Origin()]; fact != nil {
			for _, at := range fact.Slots {
				follow(at.Role, nil)
			}
		}
	}
	if value.ParentEdgeKind() != edge.CallExpr_Args {
		return
	}
	call := value.Parent().Node().(*ast.CallExpr)
	fn, ok := typeutil.Callee(s.pkg.Info, call).(*types.Func)
	if !ok {
		return
	}
	follow(role{Kind: kube.Lookup(fn).Callback, Root: kube.Lookup(fn).Root}, nil)
	if slices.Contains(s.pkg.Settings.HandlerConstructors, fn.Origin().FullName()) {
		follow(role{Kind: kindBySignature(signature(s.pkg.Info.TypeOf(e))), NoTombstone: true}, nil)
	}
	if fact, in := s.imported[fn.Origin()], s.pkg.CallAt(call); fact != nil && in != nil {
		for _, at := range fact.Slots {
			if at.Operand-receivers(fn.Signature()) == value.ParentEdgeIndex() {
				s.followArgument(in, at)
			}
		}
	}
}

// kindBySignature is all that can be said of a function which is given to a
// constructor that the settings name.
func kindBySignature(sig *types.Signature) kube.CallbackKind {
	if sig.Results().Len() == 1 && types.Identical(sig.Results().At(0).Type(), types.Typ[types.Bool]) {
		return kube.Filter
	}
	return kube.OnEvent
}

// A destination is the place that a value is put in.
type destination struct {
	typ types.Type
	// field is set if the place is a field of owner, which the literal or
	// expression at holder gives.
	field  *types.Var
	owner  types.Type
	holder inspector.Cursor
}

func (s *search) destination(value inspector.Cursor) destination {
	info := s.pkg.Info
	parent, i := value.Parent(), value.ParentEdgeIndex()
	switch n := parent.Node().(type) {
	case *ast.CallExpr:
		return destination{typ: parameterType(info, n, i)}
	case *ast.KeyValueExpr:
		return s.element(parent.Parent(), n.Key, 0)
	case *ast.CompositeLit:
		return s.element(parent, nil, i)
	case *ast.ValueSpec:
		return destination{typ: info.TypeOf(n.Names[i])}
	case *ast.ReturnStmt:
		return destination{typ: s.pkg.Enclosing(parent).Sig.Results().At(i).Type()}
	case *ast.AssignStmt:
		to := destination{typ: info.TypeOf(n.Lhs[i])}
		if sel, ok := n.Lhs[i].(*ast.SelectorExpr); ok && info.Selections[sel] != nil {
			fields := access.Fields(info.Selections[sel])
			to.field, to.owner = fields[len(fields)-1], info.TypeOf(sel.X)
			to.holder = parent.ChildAt(edge.AssignStmt_Lhs, i).ChildAt(edge.SelectorExpr_X, -1)
			if len(fields) > 1 {
				to.owner = fields[len(fields)-2].Type()
			}
		}
		return to
	}
	return destination{}
}

func parameterType(info *types.Info, call *ast.CallExpr, i int) types.Type {
	fun := info.Types[call.Fun]
	sig := signature(fun.Type)
	switch {
	case fun.IsType():
		return fun.Type
	case sig == nil || sig.Params().Len() == 0:
		return nil
	case sig.Variadic() && i >= sig.Params().Len()-1:
		if rest, ok := sig.Params().At(sig.Params().Len() - 1).Type().Underlying().(*types.Slice); ok {
			return rest.Elem()
		}
		return nil
	}
	return sig.Params().At(i).Type()
}

// element returns the place in a composite literal with this key or, if that is nil, index.
func (s *search) element(literal inspector.Cursor, key ast.Expr, i int) destination {
	owner := gotype.Deref(s.pkg.Info.TypeOf(literal.Node().(ast.Expr)))
	switch t := owner.Underlying().(type) {
	case *types.Struct:
		field := t.Field(i)
		if name, ok := key.(*ast.Ident); ok {
			field = s.pkg.Info.Uses[name].(*types.Var)
		}
		return destination{typ: field.Type(), field: field, owner: owner, holder: literal}
	case interface{ Elem() types.Type }:
		return destination{typ: t.Elem()}
	}
	return destination{}
}
