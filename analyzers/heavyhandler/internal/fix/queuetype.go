package fix

import (
	"go/ast"
	"go/types"
	"go/version"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// A queueKind is one of the types that a fix declares. Their zero values are
// ready for use, so a fix needs no constructor, Run method or stop channel.
type queueKind struct {
	// retries says that work which fails runs again, and merges that newer work replaces it while it waits.
	retries, merges bool
	// names are those for the type. Its field and the type of its work tell it from the other kinds.
	names []string
	field string
	// item is the type of the work queue's items.
	item, source string
}

func kindThat(retries, merges bool) *queueKind {
	kinds := []*queueKind{inOrder, mergesOnly, keepsNewest, keepsAll}
	return kinds[slices.IndexFunc(kinds, func(k *queueKind) bool { return k.retries == retries && k.merges == merges })]
}

// isKeyed reports whether the queue is told which object its work is for.
func (k *queueKind) isKeyed() bool { return k.retries || k.merges }

// work returns the type of the funcs that the queue takes.
func (k *queueKind) work() string {
	if k.retries {
		return "func() error"
	}
	return "func()"
}

var inOrder = &queueKind{names: []string{"taskQueue", "plainTaskQueue"}, field: "queue", item: "*func()", source: `
// $Type runs slow work away from event handlers, in order.
type $Type struct {
	start $Once
	queue $Queue
}

func (q *$Type) add(work func()) {
	q.start.Do(func() {
		q.queue = $NewQueue
		go q.run()
	})
	q.queue.Add(&work)
}

func (q *$Type) run() {
	for $Item, quit := q.queue.Get(); !quit; $Item, quit = q.queue.Get() {$Assert
		(*work)()
		q.queue.Done(work)
	}
}`}

// byKey is what the kinds that keep the newest work have in common.
const byKey = `
type $Type struct {
	start   $Once
	queue   $Queue
	pending $Map // of $Work, by object key
}

func (q *$Type) add(obj $Any, work $Work) {
	q.start.Do(func() {
		q.queue = $NewQueue
		go q.run()
	})
	key, _ := $KeyFunc(obj)
	q.pending.Store(key, work)
	q.queue.Add(key)
}
`

var mergesOnly = &queueKind{merges: true, names: []string{"taskQueue", "mergingTaskQueue"}, field: "pending", item: "string", source: `
// $Type runs slow work away from event handlers.
// Newer work for an object replaces the work that still waits.` + byKey + `
func (q *$Type) run() {
	for key, quit := q.queue.Get(); !quit; key, quit = q.queue.Get() {
		if work, ok := q.pending.LoadAndDelete(key); ok {
			work.(func())()
		}
		q.queue.Done(key)
	}
}`}

var keepsNewest = &queueKind{retries: true, merges: true, names: []string{"taskQueue", "newestTaskQueue"}, field: "pending", item: "string", source: `
// $Type runs slow work away from event handlers, and retries it with backoff if it fails.
// Newer work for an object replaces the work that still waits.` + byKey + `
func (q *$Type) run() {
	const maxRetries = 15
	for key, quit := q.queue.Get(); !quit; key, quit = q.queue.Get() {
		pending, _ := q.pending.LoadAndDelete(key)
		if work, ok := pending.(func() error); ok && work() != nil && q.queue.NumRequeues(key) < maxRetries {
			q.pending.LoadOrStore(key, work) // unless newer work has come in
			q.queue.AddRateLimited(key)
		} else {
			q.queue.Forget(key)
		}
		q.queue.Done(key)
	}
}`}

var keepsAll = &queueKind{retries: true, names: []string{"taskQueue", "orderedTaskQueue"}, field: "newest", item: "*$Task", source: `
// $Type runs slow work away from event handlers, in order. Work that fails is
// retried with backoff, until newer work for the same object comes in.
type $Type struct {
	start  $Once
	queue  $Queue
	newest $Map // of *$Task, by object key
}

type $Task struct {
	key  string
	work func() error
}

func (q *$Type) add(obj $Any, work func() error) {
	q.start.Do(func() {
		q.queue = $NewQueue
		go q.run()
	})
	key, _ := $KeyFunc(obj)
	t := &$Task{key: key, work: work}
	q.newest.Store(key, t)
	q.queue.Add(t)
}

func (q *$Type) run() {
	const maxRetries = 15
	for $Item, quit := q.queue.Get(); !quit; $Item, quit = q.queue.Get() {$Assert
		retries := q.queue.NumRequeues(t)
		newest, _ := q.newest.Load(t.key)
		outdated := retries > 0 && newest != t
		if !outdated && t.work() != nil && retries < maxRetries {
			q.queue.AddRateLimited(t)
		} else {
			q.newest.CompareAndDelete(t.key, t)
			q.queue.Forget(t)
		}
		q.queue.Done(t)
	}
}`}

// queueType returns the name of the package's type of that kind. If no earlier
// fix has left one, it declares it at the end of the file that holds at.
func (x *fixer) queueType(b *edit.Builder, at inspector.Cursor, kind *queueKind) string {
	for _, name := range kind.names {
		if t, ok := x.Types.Scope().Lookup(name).(*types.TypeName); ok && x.isQueueType(t, kind) {
			if decl, found := x.Root.FindByPos(t.Pos(), t.Pos()+1); found && (x.builds(decl) == "" || x.builds(decl) == x.builds(at)) {
				return name
			}
		}
	}
	last, _ := fileOf(at).LastChild()
	name, taskName := b.PackageName(kind.names...), ""
	if kind == keepsAll {
		taskName = b.PackageName("task", "queuedTask")
	}
	workqueue := func(member string) string { return b.Qualify(last, kube.WorkqueuePath, member) }
	item := strings.ReplaceAll(kind.item, "$Task", taskName)
	words := map[string]string{
		"Type": name, "Task": taskName, "Once": b.Qualify(last, "sync", "Once"), "Map": b.Qualify(last, "sync", "Map"),
		"KeyFunc": b.Qualify(last, kube.CachePath, "DeletionHandlingMetaNamespaceKeyFunc"),
		"Item":    "t", "Any": "any", "Work": kind.work(),
	}
	if kind == inOrder {
		words["Item"] = "work"
	}
	typed, of := "Typed", "["+item+"]"
	if !b.Version(kube.ClientGoModule).AtLeast("v0.31") {
		typed, of, words["Item"], words["Assert"] = "", "", "item", "\n"+words["Item"]+" := item.("+item+")"
	}
	if !kind.retries {
		words["Queue"], words["NewQueue"] = workqueue(typed+"Interface")+of, workqueue("New"+typed)+of+"()"
	} else {
		words["Queue"] = workqueue(typed+"RateLimitingInterface") + of
		words["NewQueue"] = workqueue("New"+typed+"RateLimitingQueue") + "(" + workqueue("Default"+typed+"ControllerRateLimiter") + of + "())"
	}
	if x.speaksBefore("go1.18", at) {
		words["Any"] = "interface{}"
	}
	source := identifier.ReplaceAllStringFunc(strings.TrimSpace(kind.source), func(own string) string {
		// None of the source's own names may hide a package that it uses.
		if strings.HasPrefix(words["KeyFunc"], own+".") || strings.HasPrefix(words["NewQueue"], own+".") {
			return own + "2"
		}
		return own
	})
	b.InsertAfter(last, os.Expand(source, func(word string) string { return words[word] }))
	return name
}

// identifier matches the names in Go source, and a comment as a whole.
var identifier = regexp.MustCompile(`//.*|\$?\w+`)

func (x *fixer) isQueueType(t *types.TypeName, kind *queueKind) bool {
	member := func(name string) types.Object {
		obj, _, _ := types.LookupFieldOrMethod(t.Type(), true, x.Types, name)
		return obj
	}
	add, ok := member("add").(*types.Func)
	if !ok || member(kind.field) == nil || member("start") == nil {
		return false
	}
	params := slices.Collect(add.Signature().Params().Variables())
	if kind.isKeyed() && len(params) > 0 {
		params = params[1:]
	}
	return len(params) == 1 && params[0].Type().String() == kind.work()
}

// speaksBefore reports whether the file that holds at is written in a Go older than release.
func (x *fixer) speaksBefore(release string, at inspector.Cursor) bool {
	language := x.Info.FileVersions[fileOf(at).Node().(*ast.File)]
	return language != "" && version.Compare(language, release) < 0
}
