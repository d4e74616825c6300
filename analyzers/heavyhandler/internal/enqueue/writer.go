package enqueue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// A writer makes the edits of one plan.
type writer struct {
	*mender
	*edit.Builder
	*plan
	// at has the scope of the new functions, and self is their receiver.
	at   inspector.Cursor
	self string
	// kind is the watched type's name; queue and store name the new members.
	kind, queue, store string
	// setup goes before the registration, and after behind it.
	setup, after []string
	// declarations are the new types and functions, callees first.
	declarations []string
	// fields are the host's new ones, and initial the new elements of its literal.
	fields, initial []string
	// logging says of each helper that has its result whether it logs its failures.
	logging map[*callgraph.Func]bool
	final   map[*callgraph.Func][]string // see finalErrors
}

func (w *writer) write() {
	w.kind, w.at = w.kindName(w.plan), w.stmt
	if w.host.named != nil {
		first := w.jobs()[0]
		w.self, w.at = w.receiver(first), first.fn.Cursor.Child(first.fn.Body)
		if first.fn.Obj == nil {
			w.at = first.fn.Outermost().Cursor
		}
	}
	w.queue = w.member(lower(w.kind) + "Queue")
	item := w.newItem()
	w.addQueue(item)
	if w.readsStore() {
		w.addStore()
	}
	w.start(w.addWorker(item))
	w.flush()
}

// receiver returns the name by which j's code knows the host.
func (w *writer) receiver(j *job) string {
	if recv := j.fn.Sig.Recv(); recv != nil && w.host.named != nil {
		return recv.Name()
	}
	if w.host.named != nil {
		return w.host.owner.Name()
	}
	return ""
}

// member returns a name for a new field or method of the host, or a local.
func (w *writer) member(wishes ...string) string {
	if w.host.named == nil {
		return w.Name(w.stmt, wishes...)
	}
	return w.MemberName(w.host.named, wishes...)
}

// local returns a name for a variable of a new function.
func (w *writer) local(wishes ...string) string {
	at := w.at
	if w.host.named != nil {
		at = w.jobs()[0].fn.Outermost().Cursor
	}
	return w.localName(w.Builder, at, slices.DeleteFunc(wishes, func(name string) bool { return name == w.self })...)
}

// on returns a member as seen through the receiver self, which is empty for locals.
func on(self, member string) string { return terminated(self, ".") + member }

func (w *writer) lib(path, member string) string { return w.Qualify(w.at, path, member) }

// declare adds a method or a local function.
func (w *writer) declare(self, name, doc, signature, body string) {
	head := name + " := func"
	if self != "" {
		head = fmt.Sprintf("func (%s %s) %s", self, w.host.receiverType(), name)
	}
	w.declarations = append(w.declarations, fmt.Sprintf("// %s %s\n%s%s {\n%s\n}", name, doc, head, signature, body))
}

func (w *writer) addField(name, typ string) {
	w.fields = append(w.fields, name+" "+typ)
}

func (w *writer) addQueue(item *item) {
	typ := w.lib(workqueuePath, "RateLimitingInterface")
	value := w.lib(workqueuePath, "NewRateLimitingQueue") + "(" + w.lib(workqueuePath, "DefaultControllerRateLimiter") + "())"
	if item.typed {
		typ = w.lib(workqueuePath, "TypedRateLimitingInterface") + "[" + item.typ + "]"
		value = fmt.Sprintf("%s(%s[%s]())", w.lib(workqueuePath, "NewTypedRateLimitingQueue"), w.lib(workqueuePath, "DefaultTypedControllerRateLimiter"), item.typ)
	}
	switch h := w.host; {
	case h.named == nil:
		w.setup = append(w.setup, w.queue+" := "+value)
	case h.literal != nil:
		w.addField(w.queue, typ)
		w.initial = append(w.initial, w.queue+": "+value)
	default:
		w.addField(w.queue, typ)
		w.setup = append(w.setup, on(h.owner.Name(), w.queue)+" = "+value)
	}
}

// addStore gives the worker the store of the informer.
func (w *writer) addStore() {
	h := w.host
	if field := w.informerField(); field != "" {
		w.store = field + ".GetStore()"
		return
	}
	w.store = w.member(lower(w.kind) + "Store")
	target := w.store
	if h.named != nil {
		w.addField(w.store, w.lib(cachePath, "Store"))
		target = on(h.owner.Name(), w.store)
	}
	if w.returnsStore {
		if h.named == nil {
			w.setup = append(w.setup, "var "+target+" "+w.lib(cachePath, "Store"))
		}
		w.after = append(w.after, target+" = "+w.returnedStore())
		return
	}
	informer := w.call.Receiver()
	if getStore, _, _ := types.LookupFieldOrMethod(w.info.TypeOf(informer), true, nil, "GetStore"); getStore == nil || !w.sameEachTime(informer) {
		w.Refuse()
	}
	w.setup = append(w.setup, fmt.Sprintf("%s %s %s.GetStore()", target, map[bool]string{true: ":=", false: "="}[h.named == nil], w.Text(informer)))
}

// informerField returns the host's field that already holds the informer, or "".
func (w *writer) informerField() string {
	h, informer := w.host, w.call.Receiver()
	if h.named == nil || w.returnsStore {
		return ""
	}
	for field := range h.named.Underlying().(*types.Struct).Fields() {
		getStore, _, _ := types.LookupFieldOrMethod(field.Type(), true, nil, "GetStore")
		stores := slices.DeleteFunc(slices.Clone(w.pkg.Stores(field)), func(s callgraph.Store) bool { return s.Test })
		if getStore == nil || len(stores) > 1 {
			continue
		}
		path, _ := access.Of(w.info, informer)
		v := w.variable(informer)
		if path == (access.Path{Var: h.owner, Fields: "." + field.Name()}) ||
			v != nil && len(stores) == 1 && w.variable(stores[0].Value) == v && len(w.pkg.Stores(v)) <= 1 && stores[0].Value.Pos() < informer.Pos() {
			return field.Name()
		}
	}
	return ""
}

// sameEachTime reports whether e gives the same informer when it is written
// once more above the registration. A factory hands out the one it has.
func (w *writer) sameEachTime(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return !declares(w.stmt.Node(), w.info.ObjectOf(e))
	case *ast.SelectorExpr:
		return w.sameEachTime(e.X)
	case *ast.CallExpr:
		call := w.pkg.CallAt(e)
		return call != nil && call.Receiver() != nil && types.IsInterface(w.info.TypeOf(call.Receiver())) && w.sameEachTime(call.Receiver()) &&
			!slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !w.quiet(arg, call.In) })
	}
	return false
}

// returnedStore returns the variable that gets the store of a new informer, naming it if need be.
func (w *writer) returnedStore() string {
	assign, ok := w.stmt.Node().(*ast.AssignStmt)
	if !ok || w.call.Cursor.ParentEdgeKind() != edge.AssignStmt_Rhs || isBlank(assign.Lhs[0]) && assign.Tok != token.DEFINE {
		w.Refuse()
		return ""
	}
	if isBlank(assign.Lhs[0]) {
		name := w.Name(w.stmt, "store", "objects")
		w.Replace(assign.Lhs[0], name)
		return name
	}
	return w.Text(assign.Lhs[0])
}

func (w *writer) flush() {
	if h := w.host; h.named != nil && len(w.setup) > 0 && w.Lookup(w.stmt, h.owner.Name()) != h.owner {
		w.Refuse()
	}
	if len(w.setup) > 0 {
		w.InsertBefore(w.stmt, strings.Join(w.setup, "\n"))
	}
	if len(w.after) > 0 {
		w.InsertAfter(w.stmt, strings.Join(w.after, "\n"))
	}
	if len(w.declarations) > 0 {
		last := w.stmt
		for _, j := range w.jobs() {
			if j.fn.Cursor.Index() > last.Index() || last == w.stmt {
				last = j.fn.Cursor
			}
		}
		w.InsertAfter(w.pkg.Enclosing(last).Outermost().Cursor, strings.Join(w.declarations, "\n\n"))
	}
}

// addElements puts keyed elements at the end of a literal, each on a line.
func addElements(b *edit.Builder, fset *token.FileSet, literal *ast.CompositeLit, elements []string) {
	line := func(pos token.Pos) int { return fset.PositionFor(pos, false).Line }
	previous := literal.Lbrace
	for _, elt := range literal.Elts {
		if line(literal.Lbrace) == line(literal.Rbrace) {
			b.Insert(elt.Pos(), "\n")
		}
		previous = elt.End()
	}
	if len(literal.Elts) > 0 && line(previous) == line(literal.Rbrace) {
		b.Replace(edit.Range(previous, literal.Rbrace), ",")
	}
	b.Append(literal.Rbrace, strings.Join(elements, ",\n")+",")
}

// lower turns the name of a type into that of a variable: Pod, CSINode to pod, csiNode.
func lower(name string) string {
	runes := []rune(name)
	for i := 0; i < len(runes) && unicode.IsUpper(runes[i]); i++ {
		if i > 0 && i+1 < len(runes) && !unicode.IsUpper(runes[i+1]) {
			break
		}
		runes[i] = unicode.ToLower(runes[i])
	}
	return string(runes)
}
