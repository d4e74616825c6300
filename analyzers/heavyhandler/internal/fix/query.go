package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A query is a clientset's Get or List that a cache can answer.
//
//	result, err := cs.CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{})
type query struct {
	call   *callgraph.Call
	assign inspector.Cursor
	// result is nil if it is dropped.
	result *types.Var
	// object is the type that a lister returns: *corev1.Pod.
	object types.Type
	// Each is nil if the request has none. Name is nil for a List.
	namespace, name ast.Expr
	selector        *selector
	// narrowed says that the client was given its namespace out of sight.
	narrowed bool
}

func (x *fixer) queryOf(call *callgraph.Call) (q query, ok bool) {
	q = query{call: call, assign: call.Cursor.Parent(), object: x.objectOf(call)}
	assign, assigned := q.assign.Node().(*ast.AssignStmt)
	scope, args := x.callOf(x.held(call.Receiver())), call.Expr.Args
	options, literal := x.held(args[len(args)-1]).(*ast.CompositeLit)
	if scope != nil && len(scope.Expr.Args) > 1 || !literal || kube.IsUnstructured(q.object) {
		return q, false
	}
	if q.narrowed = scope == nil; !q.narrowed && len(scope.Expr.Args) == 1 {
		q.namespace = scope.Expr.Args[0]
	}
	if assigned = assigned && len(assign.Lhs) == 2; assigned {
		q.result = stmt.Var(x.Info, assign.Lhs[0])
	}
	switch kube.ListerVerb(call.Callee) {
	case kube.Get:
		q.name = args[len(args)-2]
		return q, len(options.Elts) == 0 && (assigned || x.isOnlyReadByCallers(call))
	case kube.List:
		if q.object = kube.ItemOf(q.object); len(options.Elts) == 1 {
			q.selector = x.selectorIn(options.Elts[0])
		}
		return q, q.object != nil && (len(options.Elts) == 0 || q.selector != nil) && q.result != nil && q.result.Pos() == assign.Lhs[0].Pos()
	}
	return q, false
}

// isOnlyReadByCallers reports whether a helper returns what a call gives, and a lister's object will do for all its callers.
func (x *fixer) isOnlyReadByCallers(read *callgraph.Call) bool {
	return read.Cursor.ParentEdgeKind() == edge.ReturnStmt_Results && !slices.ContainsFunc(read.In.Callers, func(call *callgraph.Call) bool {
		assign, ok := call.Cursor.Parent().Node().(*ast.AssignStmt)
		if !ok {
			return true
		}
		q := query{call: call, assign: call.Cursor.Parent(), result: stmt.Var(x.Info, assign.Lhs[0])}
		return q.result != nil && (x.mayChange(q) || x.usedAfterFailure(q))
	})
}

// held returns the expression, such as Pods(namespace), whose value the variable e
// holds, if that still means the same. Otherwise it returns e.
func (x *fixer) held(e ast.Expr) ast.Expr {
	v := stmt.Var(x.Info, e)
	if v == nil {
		return e
	}
	stores := x.Stores(v)
	if len(stores) != 1 || stores[0].In == nil || stores[0].Value == nil || v.Kind() != types.LocalVar {
		return e
	}
	value, changes := stores[0].Value, x.changes(stores[0].In)
	for id, used := range stmt.Vars(x.Info, stores[0].In.Cursor) {
		isLater := id.Node().Pos() > v.Pos() && (changes[id.Node()] || id.Node().Pos() == used.Pos())
		isOperand := slices.ContainsFunc(x.mentioned(value), func(m *types.Var) bool { return m != nil && m.Name() == used.Name() })
		mayEdit := used == v && gotype.IsStruct(v.Type()) && id.Node() != e && id.Node().Pos() != v.Pos()
		if isLater && isOperand || mayEdit {
			return e
		}
	}
	return value
}

// listerFor returns the text of a lister within reach that answers q, narrowed to its namespace, or "".
func (x *fixer) listerFor(q query) string {
	for _, v := range x.inReach(q.call) {
		t, text := v.Type(), v.text
		if informer := kube.ListerOf(t); informer != nil {
			t, text = informer, text+".Lister()"
		}
		if !types.Identical(kube.Listed(t), q.object) {
			continue
		}
		switch narrow := kube.Narrowing(t); {
		case narrow != "" && q.namespace != nil:
			return fmt.Sprintf("%s.%s(%s)", text, narrow, x.editor.Fix(q.assign).Text(q.namespace))
		case q.namespace == nil && (narrow == "" || !q.narrowed):
			return text
		}
	}
	return ""
}

func (x *fixer) readLister(b *edit.Builder, q query, lister string) *edit.Fix {
	if q.name != nil && x.usedAfterFailure(q) {
		return nil
	}
	if q.narrowed {
		b.Unsafe(sameNamespace)
	}
	x.dropOrphans(b, q.call.In, q.call.Expr, append(q.selector.parts(), q.namespace, q.name)...)
	shares := q.result != nil && x.mayChange(q)
	if q.name == nil {
		if b.Replace(q.call.Expr, fmt.Sprintf("%s.List(%s)", lister, q.selector.text(b, q.assign))); shares || !x.usePointers(b, q) {
			return nil
		}
	} else if b.Replace(q.call.Expr, fmt.Sprintf("%s.Get(%s)", lister, b.Text(q.name))); shares {
		if !stmt.Listed(q.assign) {
			return nil
		}
		last := q.assign
		if guard, ok := last.NextSibling(); ok && !stmt.Mentions(x.Info, q.result, guard) {
			last = guard
		}
		b.InsertAfter(last, fmt.Sprintf("%[1]s = %[1]s.DeepCopy()", q.result.Name()))
	}
	return b.Done("Read from the lister")
}

// usedAfterFailure reports whether the result of a Get that fails is looked at.
// A clientset gives an empty object then, and a lister nil.
func (x *fixer) usedAfterFailure(q query) bool {
	f := x.Lower(q.call.In)
	return slices.ContainsFunc(effects.Follow(f, f.CallAt(q.call.Expr), effects.Failure, nil).Instrs, func(instr ir.Instr) bool {
		for v := range ir.Values(instr) {
			if use, ok := v.(*ir.Local); ok && q.result != nil && use.Var.Obj == q.result && instr.Syntax() != q.assign.Node() {
				return true
			}
		}
		return false
	})
}

// mayChange reports whether the result may be changed, which a lister's must not be.
func (x *fixer) mayChange(q query) bool {
	f := q.call.In
	later := x.OfInstrs(x.Lower(f), func(instr ir.Instr) bool { return instr.Syntax().Pos() >= q.assign.Node().End() })
	if slices.ContainsFunc(later.Stores, func(p access.Path) bool { return p.Var == q.result && p.Steps.Indirect() }) {
		return true
	}
	// Whatever is kept or returned may be changed out of sight.
	for id, v := range stmt.Vars(x.Info, f.Cursor) {
		for id.ParentEdgeKind() == edge.SelectorExpr_X || id.ParentEdgeKind() == edge.IndexExpr_X || id.ParentEdgeKind() == edge.UnaryExpr_X {
			id = id.Parent()
		}
		if t := x.Info.TypeOf(id.Node().(ast.Expr)); v != q.result || t == nil || gotype.Is(t, types.IsConstType) {
			continue
		}
		switch id.ParentEdgeKind() {
		case edge.ReturnStmt_Results, edge.SendStmt_Value, edge.KeyValueExpr_Value, edge.CompositeLit_Elts:
			return true
		case edge.AssignStmt_Rhs:
			if id.Parent().Node().(*ast.AssignStmt).Tok != token.DEFINE {
				return true
			}
		}
	}
	return false
}

// usePointers rewrites the uses of a list for the slice of pointers that a lister returns.
func (x *fixer) usePointers(b *edit.Builder, q query) bool {
	for id, v := range stmt.Vars(x.Info, q.call.In.Cursor) {
		if v != q.result || id.Node().Pos() == v.Pos() || id.ParentEdgeKind() == edge.BinaryExpr_X {
			continue
		}
		items := id.Parent()
		if field, ok := items.Node().(*ast.SelectorExpr); !ok || field.Sel.Name != kube.ItemsField {
			return false
		}
		b.Replace(items.Node(), v.Name())
		switch parent := items.Parent().Node().(type) {
		case *ast.IndexExpr:
			usePointer(b, items.Parent())
		case *ast.RangeStmt:
			for use, item := range stmt.Vars(x.Info, items.Parent().Child(parent.Body)) {
				if item == stmt.Var(x.Info, parent.Value) {
					usePointer(b, use)
				}
			}
		}
	}
	return true
}

// usePointer rewrites the use of an item that has become a pointer.
func usePointer(b *edit.Builder, item inspector.Cursor) {
	if address, ok := item.Parent().Node().(*ast.UnaryExpr); ok {
		b.Replace(address, b.Text(item.Node()))
	} else if item.ParentEdgeKind() != edge.SelectorExpr_X {
		b.Replace(item.Node(), "*"+b.Text(item.Node()))
	}
}

// readClient has controller-runtime's cached client answer a clientset's query.
func (x *fixer) readClient(b *edit.Builder, q query) *edit.Fix {
	cached := x.cachedClient(q.call)
	assign, _ := q.assign.Node().(*ast.AssignStmt)
	if cached == "" || q.narrowed || q.result == nil || q.result.Pos() != assign.Lhs[0].Pos() || !stmt.Listed(q.assign) {
		return nil
	}
	client := func(member string) string { return b.Qualify(q.assign, kube.ClientPath, member) }
	args := []string{b.Text(q.call.Expr.Args[0]), q.result.Name()}
	if q.name != nil {
		key := "Name: " + b.Text(q.name)
		if q.namespace != nil {
			key = "Namespace: " + b.Text(q.namespace) + ", " + key
		}
		args = slices.Insert(args, 1, client("ObjectKey")+"{"+key+"}")
	} else if q.namespace != nil {
		args = append(args, client("InNamespace")+"("+b.Text(q.namespace)+")")
	}
	if q.selector != nil {
		args = append(args, q.selector.option(b, q.assign))
	}
	x.dropOrphans(b, q.call.In, q.call.Expr, append(q.selector.parts(), q.call.Expr.Args[0], q.namespace, q.name)...)
	operator := "="
	if err := stmt.Var(x.Info, assign.Lhs[1]); err != nil && err.Pos() == assign.Lhs[1].Pos() {
		operator = ":="
	}
	b.Replace(assign, fmt.Sprintf("%s := &%s{}\n%s %s %s.%s(%s)", q.result.Name(), b.Type(q.assign, gotype.Deref(q.result.Type())),
		b.Text(assign.Lhs[1]), operator, cached, q.call.Callee.Name(), strings.Join(args, ", ")))
	b.Unsafe(notInScheme)
	return b.Done("Read from the manager's cache")
}
