package fix

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// writeQueues writes the plans of one file.
func (x *fixer) writeQueues(b *edit.Builder, plans []*plan) {
	b.Unsafe("check that the work may run after the handler has returned, again if it fails, and on a goroutine that lives as long as the process")
	homes, kind := make([]home, len(plans)), keepsNewest
	for i, p := range plans {
		slices.SortFunc(p.tasks, func(s, t *task) int { return cmp.Compare(s.Pos(), t.Pos()) })
		// The instances of a controller would share a package's variable, and with it their keys.
		if homes[i] = x.homeOf(p); homes[i].inPackage() || !x.isLevelBased(b, p) {
			kind = keepsAll
		}
	}
	if kind == keepsNewest {
		b.Unsafe("check that newer work for an object may replace work that still waits")
	}
	queueType, helpers := x.queueType(b, plans[0].tasks[0].first, kind), map[*callgraph.Func]bool{}
	for i, p := range plans {
		name := homes[i].declare(b, x.queueNames(p), queueType)
		for _, t := range p.tasks {
			queue := name
			if homes[i].owner != nil {
				queue = x.ownerIn(t, homes[i].owner).Name() + "." + name
			}
			x.writeTask(b, t, queue, helpers)
		}
	}
}

func (x *fixer) writeTask(b *edit.Builder, t *task, queue string, helpers map[*callgraph.Func]bool) {
	key := cmp.Or(x.keyOf(b, t), "nil")
	if assign := x.ownError(t); assign != nil {
		b.Replace(edit.Operator(assign), ":=")
	}
	var body strings.Builder
	for _, ctx := range x.endingContexts(t) {
		fmt.Fprintf(&body, "%[1]s := %[2]s(%[1]s) // the handler's ends when it returns\n", ctx.Name(), b.Qualify(t.first, "context", "WithoutCancel"))
	}
	end, _ := x.returnErrors(b, t.region, helpers)
	// The comment above the statements stays where it is, and the one beside them goes along.
	whole := edit.Range(t.Pos(), b.Lines(t.first, t.last).End())
	b.Replace(whole, fmt.Sprintf("%s.add(%s, func() error {\n%s%s%s\n})", queue, key, body.String(), b.Text(whole), end))
}

// endingContexts returns the contexts that a task has from its handler, if that is given one.
func (x *fixer) endingContexts(t *task) (all []*types.Var) {
	if !slices.ContainsFunc(t.f.Operands, func(v *types.Var) bool { return kube.IsContext(v.Type()) }) {
		return nil
	}
	for _, s := range t.statements() {
		for _, v := range stmt.Vars(x.Info, s) {
			if kube.IsContext(v.Type()) && t.f.Declares(v) && !within(declaration{v}, t) && !slices.Contains(all, v) {
				all = append(all, v)
			}
		}
	}
	return all
}

// A home is where a plan's queue is declared: in the struct of its owner, above
// a statement, or else at the end of the file.
type home struct {
	owner       *types.Named
	fields      *ast.StructType
	above, file inspector.Cursor
}

func (h home) inPackage() bool { return h.file.Valid() }

func (h home) declare(b *edit.Builder, names []string, queueType string) (name string) {
	switch {
	case h.owner != nil:
		name = b.MemberName(h.owner, names...)
		b.Append(h.fields.Fields.Closing, name+" "+queueType)
	case h.inPackage():
		name = b.PackageName(names...)
		last, _ := h.file.LastChild()
		b.InsertAfter(last, "var "+name+" "+queueType)
	default:
		name = b.Name(h.above, names...)
		b.InsertBefore(h.above, "var "+name+" "+queueType)
	}
	return name
}

func (x *fixer) homeOf(p *plan) home {
	first := p.tasks[0]
	if first.f.Parent != nil {
		above := statementOf(first.f.Cursor)
		if !slices.ContainsFunc(p.tasks, func(t *task) bool { return !within(t, above.Parent().Node()) }) {
			return home{above: above}
		}
	}
	for _, t := range p.tasks {
		owner := ownerType(t.f)
		if fields := x.openStruct(owner, fileOf(t.first)); fields != nil && !slices.ContainsFunc(p.tasks, func(t *task) bool { return x.ownerIn(t, owner) == nil }) {
			return home{owner: owner, fields: fields}
		}
	}
	return home{file: fileOf(first.first)}
}

// openStruct returns the struct of owner, if that is in the file and can take
// a field that must not be copied. Owner may be nil.
func (x *fixer) openStruct(owner *types.Named, file inspector.Cursor) *ast.StructType {
	if owner == nil || slices.ContainsFunc(slices.Collect(owner.Methods()), func(m *types.Func) bool {
		return gotype.IsStruct(m.Signature().Recv().Type())
	}) {
		return nil
	}
	name, found := file.FindByPos(owner.Obj().Pos(), owner.Obj().Pos()+1)
	if !found || x.unkeyed()[kube.TypeName(owner)] {
		return nil
	}
	fields, _ := name.Parent().Node().(*ast.TypeSpec).Type.(*ast.StructType)
	return fields
}

// findUnkeyed returns the names of the types that have a literal which a new field would break.
func (x *fixer) findUnkeyed() map[string]bool {
	unkeyed := map[string]bool{}
	for c := range x.Root.Preorder((*ast.CompositeLit)(nil)) {
		if literal := c.Node().(*ast.CompositeLit); len(literal.Elts) > 0 {
			if _, keyed := literal.Elts[0].(*ast.KeyValueExpr); !keyed {
				unkeyed[kube.TypeName(x.Info.TypeOf(literal))] = true
			}
		}
	}
	return unkeyed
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
		named, ok := types.Unalias(gotype.Deref(v.Type())).(*types.Named)
		if ok && !within(declaration{v}, p.tasks[0]) && gotype.IsStruct(named) && kube.IsObject(named) && kube.ItemOf(named) == nil && !kube.IsUnstructured(named) {
			return []string{after(named.Obj().Name()), function}
		}
	}
	return []string{"tasks", function}
}
