package fix

import (
	"os"
	"regexp"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A queueSource is the code of a type that a fix declares. Its zero value is
// ready for use, so a fix needs no constructor, Run method or stop channel.
type queueSource struct {
	// name is the type's, if the package has another already.
	name string
	// item and itemType are those of the work queue's items, and held is the map that has an entry while there is work.
	item, itemType, held string
	code                 string
}

// typeNames are those that a queue's type may have.
var typeNames = []string{"taskQueue", inOrder.name, mergesOnly.name, keepsNewest.name, keepsAll.name}

func (k queueKind) source() queueSource {
	switch {
	case k.retries && k.merges:
		return keepsNewest
	case k.retries:
		return keepsAll
	case k.merges:
		return mergesOnly
	}
	return inOrder
}

var inOrder = queueSource{name: "plainTaskQueue", item: "work", itemType: "*func()", code: `
// $Type runs slow work away from event handlers, in order.
type $Type struct {
	$Guard
	queue $Queue
}

func (q *$Type) add(work func()) {
	$Start
	q.queue.Add(&work)
}

func (q *$Type) run() {
	$Loop
		(*work)()
		q.queue.Done(work)
	}
}`}

// byKey is what the types that keep the newest work have in common.
const byKey = `
type $Type struct {
	$Guard
	queue   $Queue
	pending $Map // of $Work, by object key$Counter
}

func (q *$Type) add(obj $Any, work $Work) {
	$Start
	key, _ := $KeyFunc(obj)
	q.pending.Store(key, work)
	q.queue.Add(key)
}
$AddEach`

var mixing = strings.NewReplacer("$Counter", "\nadded $Int64", "$AddEach", `
// addEach adds work that nothing replaces.
func (q *$Type) addEach(work $Work) {
	q.add($ExplicitKey($Sprint(q.added.Add(1))), work)
}
`)

var mergesOnly = queueSource{name: "mergingTaskQueue", item: "key", itemType: "string", code: `
// $Type runs slow work away from event handlers.
// Newer work for an object replaces the work that still waits.` + byKey + `
func (q *$Type) run() {
	$Loop
		if work, ok := q.pending.LoadAndDelete(key); ok {
			work.(func())()
		}
		q.queue.Done(key)
	}
}`}

var keepsNewest = queueSource{name: "newestTaskQueue", item: "key", itemType: "string", held: "pending", code: `
// $Type runs slow work away from event handlers, and retries it with backoff if it fails.
// Newer work for an object replaces the work that still waits.` + byKey + `
func (q *$Type) run() {
	const maxRetries = 15
	$Loop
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

var keepsAll = queueSource{name: "orderedTaskQueue", item: "t", itemType: "*$Task", held: "newest", code: `
// $Type runs slow work away from event handlers, in order. Work that fails is
// retried with backoff, until newer work for the same object comes in.
type $Type struct {
	$Guard
	queue  $Queue
	newest $Map // of *$Task, by object key
}

type $Task struct {
	key  string
	work func() error
}

func (q *$Type) add(obj $Any, work func() error) {
	$Start
	key, _ := $KeyFunc(obj)
	t := &$Task{key: key, work: work}
	q.newest.Store(key, t)
	q.queue.Add(t)
}

func (q *$Type) run() {
	const maxRetries = 15
	$Loop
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

// The parts of a type whose worker stays, and of one whose worker ends.
var (
	staying = strings.NewReplacer(
		"$Guard", "start $Once",
		"$Start", "q.start.Do(func() {\nq.queue = $NewQueue\ngo q.run()\n})",
		"$Loop", "for $Item, quit := q.queue.Get(); !quit; $Item, quit = q.queue.Get() {$Assert",
	)
	ending = strings.NewReplacer(
		"$Guard", "mu $Mutex",
		"$Start", "q.mu.Lock()\ndefer q.mu.Unlock()\nif q.queue == nil {\nq.queue = $NewQueue\ngo q.run()\n}",
		"$Loop", "for !q.stopIfIdle() {\n$Item, _ := q.queue.Get()$Assert",
	)
)

const stopIfIdle = `

// stopIfIdle leaves no goroutine behind once all work is done. The next add starts again.
func (q *$Type) stopIfIdle() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	$Idle
	if idle {
		q.queue.ShutDown()
		q.queue = nil
	}
	return idle
}`

// declare adds a type of queue at the end of the file that holds at, and returns its name.
func (x *fixer) declare(b *edit.Builder, at inspector.Cursor, kind queueKind) string {
	source := kind.source()
	code := staying.Replace(source.code)
	if kind.ends {
		idle := "idle := q.queue.Len() == 0"
		if source.held != "" { // a retry is not in the queue while it waits
			idle = "idle := true\nq." + source.held + ".Range(func(_, _ $Any) bool {\nidle = false\nreturn false\n})"
		}
		code = ending.Replace(source.code) + strings.Replace(stopIfIdle, "$Idle", idle, 1)
	}
	if kind.mixes {
		code = mixing.Replace(code)
	}
	last, _ := fileOf(at).LastChild()
	words := map[string]string{
		"Type": b.PackageName(typeNames[0], source.name), "Any": "any", "Work": kind.work(),
		"Once": b.Qualify(last, "sync", "Once"), "Mutex": b.Qualify(last, "sync", "Mutex"), "Map": b.Qualify(last, "sync", "Map"),
		"KeyFunc": b.Qualify(last, kube.CachePath, "DeletionHandlingMetaNamespaceKeyFunc"),
	}
	if kind.mixes {
		words["Int64"], words["Sprint"] = b.Qualify(last, "sync/atomic", "Int64"), b.Qualify(last, "fmt", "Sprint")
		words["ExplicitKey"] = b.Qualify(last, kube.CachePath, "ExplicitKey")
	}
	if source == keepsAll {
		words["Task"] = b.PackageName("task", "queuedTask")
	}
	if stmt.BeforeGo(x.Info, at, "go1.18") {
		words["Any"] = "interface{}"
	}
	item := strings.ReplaceAll(source.itemType, "$Task", words["Task"])
	typed, of, taken, assert := "Typed", "["+item+"]", source.item, ""
	if !b.Version(kube.ClientGoModule).AtLeast("v0.31") {
		typed, of = "", ""
		if !kind.merges {
			taken, assert = "item", "\n"+source.item+" := item.("+item+")"
		}
	}
	code = strings.NewReplacer("$Item", taken, "$Assert", assert).Replace(code)
	workqueue := func(member string) string { return b.Qualify(last, kube.WorkqueuePath, member) }
	words["Queue"], words["NewQueue"] = workqueue(typed+"Interface")+of, workqueue("New"+typed)+of+"()"
	if kind.retries {
		words["Queue"] = workqueue(typed+"RateLimitingInterface") + of
		words["NewQueue"] = workqueue("New"+typed+"RateLimitingQueue") + "(" + workqueue("Default"+typed+"ControllerRateLimiter") + of + "())"
	}
	code = identifier.ReplaceAllStringFunc(strings.TrimSpace(code), func(own string) string {
		// None of the source's own names may hide a package that it uses.
		if strings.HasPrefix(words["KeyFunc"], own+".") || strings.HasPrefix(words["NewQueue"], own+".") {
			return own + "2"
		}
		return own
	})
	b.InsertAfter(last, os.Expand(code, func(word string) string { return words[word] }))
	return words["Type"]
}

// identifier matches the names in Go source, and a comment as a whole.
var identifier = regexp.MustCompile(`//.*|\$?\w+`)
