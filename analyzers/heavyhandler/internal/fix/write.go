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

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// writeQueues writes the plans of one file, with the simplest type that serves them all.
func (x *fixer) writeQueues(b *edit.Builder, plans []*plan) {
	b.Unsafe(runsLater)
	kind := mergesOnly
	if slices.ContainsFunc(plans, x.retries) {
		kind = keepsNewest
		b.Unsafe(runsAgain)
	}
	if slices.ContainsFunc(plans, func(p *plan) bool { return !x.merges(p) }) {
		kind = keepsAll
	} else {
		b.Unsafe(replaced)
	}
	queueType, helpers := x.queueType(b, plans[0].tasks[0].first, kind), map[*callgraph.Func]bool{}
	for _, p := range plans {
		home := x.homeOf(p)
		name := home.declare(b, x.queueNames(p), queueType)
		for _, t := range p.tasks {
			queue, key := name, "nil"
			if home.owner != nil {
				queue = x.ownerIn(t, home.owner).Name() + "." + name
			}
			if kind != keepsAll && !x.usesEvent(t) {
				key = b.Qualify(t.first, kube.CachePath, "ExplicitKey") + `("all")`
			} else {
				key = cmp.Or(x.keyOf(b, t), key)
			}
			// The comment above the statements stays where it is, and the one beside them goes along.
			whole := edit.Range(t.Pos(), b.Lines(t.first, t.last).End())
			b.Replace(whole, fmt.Sprintf("%s.add(%s, %s)", queue, key, x.literal(b, t, whole, kind, helpers)))
		}
	}
}

// literal returns a task's text as the function that a queue takes.
func (x *fixer) literal(b *edit.Builder, t *task, text analysis.Range, kind *queueKind, helpers map[*callgraph.Func]bool) string {
	if t.f.Sig.Results().Len() > 0 {
		b.Unsafe(comesFirst)
	}
	if assign := x.ownError(t); assign != nil {
		b.Replace(edit.Operator(assign), ":=")
	}
	var begin, end string
	for _, v := range x.givenTo(t) {
		if isContext(v) && slices.ContainsFunc(t.f.Operands, isContext) {
			begin += fmt.Sprintf("%[1]s := %[2]s(%[1]s) // the handler's ends when it returns\n", v.Name(), b.Qualify(t.first, "context", "WithoutCancel"))
		}
	}
	if kind == mergesOnly {
		for _, exit := range t.exits(x.Info) {
			b.Replace(exit.Node(), "return")
		}
	} else {
		end, _ = x.returnErrors(b, t.region, helpers)
	}
	body := begin + b.Text(text) + end
	if strings.Contains(body, "\n") || strings.Contains(body, "//") {
		body = "\n" + body + "\n"
	}
	return kind.work + " {" + body + "}"
}

func isContext(v *types.Var) bool { return kube.IsContext(v.Type()) }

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
		b.Unsafe(fmt.Sprintf(sharedQueue, name))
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

// openStruct returns the struct of owner, if that is in the file and can take a queue. Owner may be nil.
func (x *fixer) openStruct(owner *types.Named, file inspector.Cursor) *ast.StructType {
	if owner == nil || x.closed()[kube.TypeName(owner)] {
		return nil
	}
	name, found := file.FindByPos(owner.Obj().Pos(), owner.Obj().Pos()+1)
	if !found {
		return nil
	}
	fields, _ := name.Parent().Node().(*ast.TypeSpec).Type.(*ast.StructType)
	return fields
}

// findClosed returns the names of the types that a method copies, or that have a literal which a new field would break.
func (x *fixer) findClosed() map[string]bool {
	closed := map[string]bool{}
	for _, f := range x.Funcs {
		if recv := f.Sig.Recv(); recv != nil && gotype.IsStruct(recv.Type()) {
			closed[kube.TypeName(recv.Type())] = true
		}
	}
	for c := range x.Root.Preorder((*ast.CompositeLit)(nil)) {
		if literal := c.Node().(*ast.CompositeLit); len(literal.Elts) > 0 {
			if _, keyed := literal.Elts[0].(*ast.KeyValueExpr); !keyed {
				closed[kube.TypeName(x.Info.TypeOf(literal))] = true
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
		named, ok := types.Unalias(gotype.Deref(v.Type())).(*types.Named)
		if ok && !within(declaration{v}, p.tasks[0]) && gotype.IsStruct(named) && kube.IsObject(named) && kube.ItemOf(named) == nil && !kube.IsUnstructured(named) {
			return []string{after(named.Obj().Name()), function}
		}
	}
	return []string{"tasks", function}
}
