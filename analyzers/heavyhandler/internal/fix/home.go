package fix

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A home is where a plan's queue is declared: in the struct of its owner, above
// a statement, or else at the end of the file.
type home struct {
	owner               *types.Named
	fields, above, file inspector.Cursor
}

func (h home) inPackage() bool { return h.file.Valid() }

// declare adds a queue, which may be one of several that a fix puts there.
func (h home) declare(b *edit.Builder, names []string, queueType string, again bool) (name string) {
	switch {
	case h.owner != nil:
		name = b.MemberName(h.owner, names...)
		if end := h.fields.Node().(*ast.StructType).Fields.Closing; again {
			b.In(h.fields).Insert(end, name+" "+queueType+"\n")
		} else {
			b.In(h.fields).Append(end, "\n"+name+" "+queueType)
		}
	case h.inPackage():
		name = b.PackageName(names...)
		b.Unsafe(fmt.Sprintf(sharedQueue, name))
		last, _ := h.file.LastChild()
		b.In(last).InsertAfter(last, "var "+name+" "+queueType)
	default:
		b = b.In(h.above)
		outermost := h.above // so that the queue of a handler inside a handler hides no other
		for literal := range h.above.Enclosing((*ast.FuncLit)(nil)) {
			outermost = literal
		}
		name = b.Name(outermost, names...)
		b.InsertBefore(h.above, "var "+name+" "+queueType)
	}
	return name
}

func (x *fixer) homeOf(p *plan) home {
	first := p.tasks[0]
	made := first.f.Cursor
	if first.whole {
		made = first.handler.Site
	}
	if x.Enclosing(made.Parent()) != nil {
		above := statementOf(made)
		if !slices.ContainsFunc(p.tasks, func(t *task) bool { return !within(t.place().Node(), above.Parent().Node()) }) {
			return home{above: above}
		}
	}
	for _, t := range p.tasks {
		owner := ownerType(t.f)
		if fields := x.openStruct(owner, t.first); fields.Valid() && !t.whole && !slices.ContainsFunc(p.tasks, func(t *task) bool { return x.ownerIn(t, owner) == nil }) {
			return home{owner: owner, fields: fields}
		}
	}
	return home{file: fileOf(first.place())}
}

// openStruct returns the struct of owner, if that can take a queue by a fix that is made at from. Owner may be nil.
func (x *fixer) openStruct(owner *types.Named, from inspector.Cursor) inspector.Cursor {
	if owner == nil || x.closed()[kube.TypeName(owner)] {
		return inspector.Cursor{}
	}
	for name := range x.Root.Preorder((*ast.TypeSpec)(nil)) {
		spec := name.Node().(*ast.TypeSpec)
		if _, ok := spec.Type.(*ast.StructType); ok && spec.Name.Pos() == owner.Obj().Pos() && x.reaches(from, name) {
			return name.Child(spec.Type)
		}
	}
	return inspector.Cursor{}
}

// findClosed returns the names of the types that a method copies, or that have a literal or a comparison which a new field would break.
func (x *fixer) findClosed() map[string]bool {
	closed := map[string]bool{}
	var compared func(types.Type)
	compared = func(t types.Type) {
		switch parts := t.Underlying().(type) {
		case *types.Array:
			compared(parts.Elem())
		case *types.Struct:
			closed[kube.TypeName(t)] = true
			for field := range parts.Fields() {
				compared(field.Type())
			}
		}
	}
	for _, f := range x.Funcs {
		if recv := f.Sig.Recv(); recv != nil && gotype.IsStruct(recv.Type()) {
			closed[kube.TypeName(recv.Type())] = true
		}
	}
	for c := range x.Root.Preorder((*ast.CompositeLit)(nil), (*ast.BinaryExpr)(nil), (*ast.MapType)(nil)) {
		switch n := c.Node().(type) {
		case *ast.BinaryExpr:
			compared(x.Info.TypeOf(n.X))
		case *ast.MapType:
			compared(x.Info.TypeOf(n.Key))
		case *ast.CompositeLit:
			if slices.ContainsFunc(n.Elts, func(e ast.Expr) bool { _, keyed := e.(*ast.KeyValueExpr); return !keyed }) {
				closed[kube.TypeName(x.Info.TypeOf(n))] = true
			}
		}
	}
	return closed
}

// ownerIn returns the variable by which a task's statements point to owner, or nil.
func (x *fixer) ownerIn(t *task, owner *types.Named) *types.Var {
	for _, v := range stmt.Vars(x.Info, t.f.Cursor) {
		if kube.TypeName(v.Type()) == kube.TypeName(owner) && !gotype.IsStruct(v.Type()) && x.editor.Fix(t.first).Lookup(t.first, v.Name()) == v {
			return v
		}
	}
	return nil
}

// queueNames returns names for a plan's queue, after the objects that its handlers get: podTasks.
func (x *fixer) queueNames(p *plan) []string {
	after := func(name string) string {
		first, size := utf8.DecodeRuneInString(name)
		return string(unicode.ToLower(first)) + name[size:] + "Tasks"
	}
	function := p.tasks[0].f.Name
	function = after(function[strings.LastIndex(function, ".")+1:])
	for _, v := range stmt.Vars(x.Info, p.tasks[0].f.Cursor) {
		if !p.tasks[0].whole && x.editor.Fix(p.tasks[0].first).Lookup(p.tasks[0].first, v.Name()) != v {
			continue
		}
		named, ok := types.Unalias(gotype.Deref(v.Type())).(*types.Named)
		if ok && gotype.IsStruct(named) && kube.IsObject(named) && kube.ItemOf(named) == nil && !kube.IsUnstructured(named) {
			return []string{after(named.Obj().Name()), function}
		}
	}
	return []string{"tasks", function}
}
