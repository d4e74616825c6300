package cachemutation

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/alias"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
)

// spareTests withholds a copy that would make a test of the package fail.
func (p *plan) spareTests(b *edit.Builder) {
	if test := p.testLooking(); test != "" {
		b.Withhold(fmt.Sprintf("%s looks for the change in the object that it hands over; change a DeepCopy, and have the test look at what is sent or passed on", test))
	}
	if !types.IsInterface(p.typ) && !kube.IsUnstructured(p.typ) {
		return
	}
	for _, run := range p.tests.Runs(p.pkg.Enclosing(p.before)) {
		if slices.ContainsFunc(p.handedOver(run), func(e ast.Expr) bool { return p.defiesCopy(e, map[ast.Node]bool{}) }) {
			b.Withhold(fmt.Sprintf("%s hands over unstructured content on which DeepCopy panics; give it only the types of JSON, and change a DeepCopy", run.Test))
		}
	}
}

// testLooking names a test that counts on a change to its own object, or returns "".
//
//	c.onAdd(pod)    or indexer.Add(pod), and then a sync
//	assert.Equal(t, "node-1", pod.Spec.NodeName)
func (p *plan) testLooking() string {
	w := witness{kind: p.kind()}
	for _, run := range p.tests.Runs(p.pkg.Enclosing(p.before)) {
		for _, e := range p.handedOver(run) {
			typ := p.pkg.Info.TypeOf(e)
			if object, named := access.Of(p.pkg.Info, e); named && (types.IsInterface(typ) || w.mayBeIt(typ)) && p.looksAfter(run, object) {
				return run.Test
			}
		}
	}
	return ""
}

// handedOver returns what a test gives to a call, if that can be the object, and what it has put in a store by then.
func (p *plan) handedOver(run expect.Run) (objects []ast.Expr) {
	if p.Origins[0].Param != nil {
		objects = slices.Clone(run.Expr.Args)
	}
	for f := run.In; f != nil; f = f.Parent {
		for _, call := range f.Calls {
			if call.Expr.End() <= run.Expr.Pos() && call.Receiver() != nil && kube.IsContainer(p.pkg.Info.TypeOf(call.Receiver())) && kube.Fills(call.Callee) {
				objects = append(objects, call.Expr.Args...)
			}
		}
	}
	return objects
}

// looksAfter reports whether a test, after a call, reads a part of an object that is written, or compares all of it.
func (p *plan) looksAfter(run expect.Run, object access.Path) bool {
	for at := range run.In.Cursor.Preorder((*ast.Ident)(nil), (*ast.SelectorExpr)(nil)) {
		path, ok := access.Of(p.pkg.Info, at.Node().(ast.Expr))
		if at.Node().Pos() < run.Expr.End() || !ok || path != object {
			continue
		}
		if at.ParentEdgeKind() == edge.AssignStmt_Lhs {
			break
		}
		if p.seesWrite(at) {
			return true
		}
	}
	return false
}

func (p *plan) seesWrite(object inspector.Cursor) bool {
	var fields []string
	for at := object; ; at = at.Parent() {
		switch outer := at.Parent().Node().(type) {
		case *ast.SelectorExpr:
			if name := cmp.Or(kube.Lookup(p.pkg.Info.Uses[outer.Sel]).Accessor.Field, outer.Sel.Name); name != kube.MetadataField {
				fields = append(fields, name)
			}
		case *ast.ParenExpr, *ast.StarExpr, *ast.UnaryExpr, *ast.TypeAssertExpr, *ast.IndexExpr:
		case *ast.CallExpr:
			if entry := p.pkg.Entry(outer); fields == nil {
				return entry.Data == kube.Compares || entry.Effect == kube.Asserts
			}
			return touches(fields, p.Writes)
		case *ast.BinaryExpr:
			return fields == nil || touches(fields, p.Writes)
		default:
			return fields != nil && at.ParentEdgeKind() != edge.AssignStmt_Lhs && touches(fields, p.Writes)
		}
	}
}

// touches reports whether the fields lead into what is written, or to a part that has it.
func touches(fields []string, writes []alias.Write) bool {
	return slices.ContainsFunc(writes, func(w alias.Write) bool {
		n := min(len(fields), len(w.Fields))
		return slices.Equal(fields[:n], w.Fields[:n]) && (n > 0 || !kube.IsIdentityField(fields[0]))
	})
}

// defiesCopy reports whether a test's value comes from a literal of an Unstructured
// that holds more than JSON can, such as an int or a map[string]string.
func (x *fixer) defiesCopy(value ast.Node, seen map[ast.Node]bool) bool {
	if value == nil || seen[value] {
		return false
	}
	seen[value] = true
	for n := range ast.Preorder(value) {
		switch n := n.(type) {
		case *ast.CompositeLit:
			if kube.IsUnstructured(x.pkg.Info.TypeOf(n)) && x.exceedsJSON(n) {
				return true
			}
		case *ast.Ident:
			if v, ok := x.pkg.Info.Uses[n].(*types.Var); ok && slices.ContainsFunc(x.pkg.Stores(v), func(s callgraph.Store) bool { return s.Value != nil && x.defiesCopy(s.Value, seen) }) {
				return true
			}
		case *ast.CallExpr:
			if maker := x.pkg.CallAt(n).Only(); maker != nil && maker.Test && x.defiesCopy(maker.Body, seen) {
				return true
			}
		}
	}
	return false
}

func (x *fixer) exceedsJSON(literal *ast.CompositeLit) bool {
	untyped := gotype.Elem(x.pkg.Info.TypeOf(literal)) != nil
	return slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool {
		if pair, keyed := e.(*ast.KeyValueExpr); keyed {
			e = pair.Value
		}
		inner, nested := e.(*ast.CompositeLit)
		return untyped && !kube.CopiesAsJSON(x.pkg.Info.TypeOf(e)) || nested && x.exceedsJSON(inner)
	})
}
