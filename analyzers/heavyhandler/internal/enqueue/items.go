package enqueue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// An item is what the new queue holds: a key if there is one job for adds and
// updates, the last state if there is one for deletes, and otherwise a struct.
type item struct {
	typ   string
	typed bool // the library has typed queues
	// name is the worker's variable, and key the expression for the object's key.
	name, key string
	isStruct  bool
}

func (w *writer) newItem() *item {
	it := &item{typed: w.Version(kube.ClientGoModule).AtLeast("v0.31"), isStruct: len(w.jobs()) > 1 && w.batch == nil}
	switch {
	case w.batch != nil:
		it.name, it.typ = w.local("item", "queued"), "struct{}"
	case it.isStruct:
		it.name = w.local("event", "item", "queued")
		it.key = it.name + ".key"
		w.declareEvent(it)
	case w.deleted != nil:
		it.name, it.typ = w.local("last", "lastState"), w.itemType()
	default:
		it.name, it.typ = w.local("key", "objectKey"), "string"
		it.key = it.name
	}
	return it
}

func (w *writer) declareEvent(it *item) {
	fields := "key string\n"
	if w.differs() {
		fields += "updated bool\n"
	}
	if w.deleted != nil {
		fields += "deleted " + w.deletedStar() + w.itemType() + " // the last state, which the store no longer has\n"
	}
	name := lower(w.kind) + "Event"
	if w.host.named == nil {
		it.typ = w.Name(w.stmt, name)
	} else {
		it.typ = w.PackageName(name, lower(w.host.named.Obj().Name())+w.kind+"Event")
	}
	text := fmt.Sprintf("// %s is an item of %s.\ntype %[1]s struct {\n%[3]s}", it.typ, w.queue, fields)
	if w.host.named == nil {
		w.setup = append(w.setup, text)
	} else {
		w.declarations = append(w.declarations, text)
	}
}

// itemType returns the type of a delete's last state. It is spelled in places
// that lack the handler's type parameters.
func (w *writer) itemType() string {
	t := w.deleted.item.Type()
	if isGeneric(t) && w.host.named != nil {
		w.Refuse()
	}
	return w.Type(w.at, t)
}

func isGeneric(t types.Type) bool {
	switch t := types.Unalias(gotype.Deref(t)).(type) {
	case *types.TypeParam:
		return true
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), isGeneric)
	}
	return false
}

// deletedStar returns "*" if an event holds the last state by a pointer, so that nil can stand for none.
func (w *writer) deletedStar() string {
	if kube.IsDeletedObject(w.deleted.item.Type()) {
		return "*"
	}
	return ""
}

// withContext puts the context, if the work uses one, before an argument.
func (w *writer) withContext(argument string) string {
	if w.context == nil {
		return argument
	}
	return strings.TrimSuffix(w.context.Name()+", "+argument, ", ")
}

// signature returns that of a function which does work; ctx is its name for the context, or nil.
func (w *writer) signature(ctx *types.Var, param string) string {
	if w.context != nil {
		name := "_"
		if ctx != nil {
			name = ctx.Name()
		}
		param = strings.TrimSuffix(name+" "+w.lib("context", "Context")+", "+param, ", ")
	}
	return "(" + param + ") error"
}

// differs reports whether adds and updates have a job each.
func (w *writer) differs() bool { return w.added != nil && w.updated != nil && w.added != w.updated }

// addEnqueue declares the function that turns an object into an item, and returns its name.
func (w *writer) addEnqueue(it *item) string {
	name, obj := w.member("enqueue"+w.kind), w.local("obj", "object")
	key, err := w.local("key", "objectKey"), w.local("err", "keyErr")
	params, add := obj+" "+w.emptyInterface(), fmt.Sprintf("%s.Add(%s)", on(w.self, w.queue), key)
	if it.isStruct {
		params += ", " + it.name + " " + it.typ
		add = fmt.Sprintf("%s = %s\n%s.Add(%s)", it.key, key, on(w.self, w.queue), it.name)
	}
	w.declare(w.self, name, "leaves the work on "+obj+" to the worker.", "("+params+")", fmt.Sprintf(
		"%[1]s, %[2]s := %[3]s(%[4]s)\nif %[2]s != nil {\n%[5]s(%[2]s)\nreturn\n}\n%[6]s",
		key, err, w.lib(cachePath, "DeletionHandlingMetaNamespaceKeyFunc"), obj, w.lib(runtimePath, "HandleError"), add))
	return name
}

// emptyInterface spells the type as the handlers do, which also suits their Go version.
func (w *writer) emptyInterface() string {
	for _, j := range w.jobs() {
		if _, spelledOut := j.object.Type().(*types.Interface); spelledOut {
			return "interface{}"
		}
	}
	return "any"
}

// move makes a function of j's work, leaves a call of enqueue in its place,
// and returns the function's name and whether it logs its failures.
func (w *writer) move(j *job, it *item, enqueue string) (name string, logged bool) {
	param, doc, self := j.object, "does the work for the newest state of an object.", w.receiver(j)
	switch {
	case j == w.deleted:
		param, name, doc = j.item, w.member("cleanUp"+w.kind, "syncDeleted"+w.kind), "does the work for the last state of a deleted object."
	case w.differs() && j == w.added:
		name = w.member("syncAdded" + w.kind)
	case w.differs():
		name = w.member("syncUpdated" + w.kind)
	default:
		name = w.member("sync"+w.kind, "process"+w.kind)
	}
	body, logged := w.function(j)
	w.declare(self, name, doc, w.signature(j.context, param.Name()+" "+w.Type(w.at, param.Type())), body)

	handed := param
	if j != w.deleted {
		handed = w.enqueued(j)
	}
	text := fmt.Sprintf("%s(%s)", on(self, enqueue), handed.Name())
	switch {
	case !it.isStruct && j == w.deleted:
		text = fmt.Sprintf("%s.Add(%s)", on(self, w.queue), handed.Name())
	case j == w.deleted && w.deletedStar() != "":
		text = fmt.Sprintf("%s.Add(%s{key: %s.GetKey(), deleted: &%[3]s})", on(self, w.queue), it.typ, handed.Name())
	case j == w.deleted:
		text = fmt.Sprintf("%s(%s, %s{deleted: %[2]s})", on(self, enqueue), handed.Name(), it.typ)
	case it.isStruct && w.differs() && j == w.updated:
		text = fmt.Sprintf("%s(%s, %s{updated: true})", on(self, enqueue), handed.Name(), it.typ)
	case it.isStruct:
		text = fmt.Sprintf("%s(%s, %s{})", on(self, enqueue), handed.Name(), it.typ)
	}
	w.Replace(w.Lines(j.first, j.last), text)
	w.pruneLead(j, vars{handed: true})
	return name, logged
}

// addWorker declares all the new functions, and returns the name of the one to start.
func (w *writer) addWorker(it *item) string {
	if w.batch != nil {
		handle, logged := w.moveBatch()
		return w.addLoop(it, handle, logged)
	}
	var enqueue string
	if w.readsStore() {
		enqueue = w.addEnqueue(it)
	}
	names, logged := map[*job]string{}, true
	for _, j := range w.jobs() {
		name, logs := w.move(j, it, enqueue)
		names[j], logged = on(w.self, name), logged && logs
	}
	handle := names[w.deleted]
	if w.readsStore() {
		handle = on(w.self, w.addDispatch(it, names))
	}
	return w.addLoop(it, handle, logged)
}

// addDispatch declares the function that finds the state and the job for an item.
func (w *writer) addDispatch(it *item, names map[*job]string) string {
	var body strings.Builder
	if w.deleted != nil {
		fmt.Fprintf(&body, "if %s.deleted != nil {\n", it.name)
		if w.added != nil {
			fmt.Fprintf(&body, "// A new object of this name may need again what the clean-up removes.\n%s.Add(%s{key: %s})\n", on(w.self, w.queue), it.typ, it.key)
		}
		fmt.Fprintf(&body, "return %s(%s)\n}\n", names[w.deleted], w.withContext(w.deletedStar()+it.name+".deleted"))
	}
	obj, exists, err := w.local("obj", "latest"), w.local("exists", "stored"), w.local("err", "storeErr")
	fmt.Fprintf(&body, "%s, %s, %s := %s.GetByKey(%s)\nif %[3]s != nil || !%[2]s%[6]s {\nreturn %[3]s\n}\n",
		obj, exists, err, on(w.self, w.store), it.key, w.filterTest(obj))
	latest := w.jobs()[0]
	if w.differs() {
		fmt.Fprintf(&body, "if %s.updated {\nreturn %s(%s)\n}\n", it.name, names[w.updated], w.withContext(w.asserted(obj, w.updated.object.Type())))
	}
	fmt.Fprintf(&body, "return %s(%s)", names[latest], w.withContext(w.asserted(obj, latest.object.Type())))
	name := w.member("handle" + w.kind + map[bool]string{true: "Event", false: "Key"}[it.isStruct])
	w.declare(w.self, name, "does the work for one item of "+w.queue+".", w.signature(w.context, it.name+" "+it.typ), body.String())
	return name
}

func (w *writer) asserted(obj string, t types.Type) string {
	if iface, ok := t.Underlying().(*types.Interface); ok && iface.Empty() {
		return obj
	}
	return obj + ".(" + w.Type(w.at, t) + ")"
}

// filterTest asks the FilterFunc again, since the newest state may not pass it.
func (w *writer) filterTest(obj string) string {
	if w.filter == nil {
		return ""
	}
	filter := w.Text(w.filter)
	switch e := w.filter.(type) {
	case *ast.FuncLit:
		name, owner := w.member("wants"+w.kind), ""
		if w.host.named != nil {
			owner = w.host.owner.Name()
		}
		signature := w.Text(edit.Range(e.Type.Params.Pos(), e.Type.End()))
		w.declare(owner, name, "filters the events, and the newest state.", signature, strings.TrimSpace(w.Text(edit.Range(e.Body.Lbrace+1, e.Body.Rbrace))))
		w.Replace(e, on(owner, name))
		filter = on(w.self, name)
	case *ast.SelectorExpr:
		if w.host.named != nil && len(w.mentioned(e)) > 0 {
			filter = w.self + strings.TrimPrefix(filter, w.host.owner.Name())
		}
	}
	param := w.info.TypeOf(w.filter).Underlying().(*types.Signature).Params().At(0)
	return fmt.Sprintf(" || !%s(%s)", filter, w.asserted(obj, param.Type()))
}
