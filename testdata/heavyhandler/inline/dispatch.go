package inline

import (
	"os"

	"k8s.io/client-go/tools/cache"
)

type storer interface{ Store() }

type (
	memory struct{}
	disk   struct{}
	tape   struct{}
	mirror struct{}
	vault  struct{}
	flash  struct{}
)

func (memory) Store() {}
func (disk) Store()   { _ = os.Remove("disk") }
func (tape) Store()   { _ = os.Remove("tape") }
func (mirror) Store() { _ = os.Remove("mirror") }
func (vault) Store()  { _ = os.Remove("vault") }
func (flash) Store()  { _ = os.Remove("flash") }

type archive struct {
	storer
	durable, scratch, either storer
	mirrors                  []storer
	steps                    []func()
	writers                  map[string]func()
}

func check()      {}
func compact()    { _ = os.Remove("log") }
func dropSecret() { _ = os.Remove("secret") }

func newArchive(dryRun bool) *archive {
	a := &archive{
		storer: vault{}, durable: disk{}, scratch: memory{}, either: disk{},
		mirrors: []storer{memory{}, mirror{}},
		writers: map[string]func(){"Secret": dropSecret, "Pod": check},
	}
	a.steps = append(a.steps, check, compact)
	if dryRun {
		a.either = memory{}
	}
	return a
}

func storeIn(s storer) { s.Store() }

func storeInAll(all ...storer) {
	for _, s := range all {
		s.Store()
	}
}

func (a *archive) toEveryMirror(any) {
	for _, mirror := range a.mirrors {
		mirror.Store() // want `\(.mirror.Store → os.Remove.\)`
	}
}

func (a *archive) everyStep(any) {
	for _, step := range a.steps {
		step() // want `\(.compact → os.Remove.\)`
	}
}

func (a *archive) byKind(obj any) {
	if write, ok := a.writers[obj.(string)]; ok {
		write() // want `\(.dropSecret → os.Remove.\)`
	}
}

func (a *archive) handlers() []cache.ResourceEventHandlerFuncs {
	return []cache.ResourceEventHandlerFuncs{
		{AddFunc: func(any) { a.durable.Store() }}, // want `\(.disk.Store → os.Remove.\)`
		{AddFunc: func(any) { a.scratch.Store() }},
		{AddFunc: func(any) { a.either.Store() }},
		{AddFunc: func(any) { a.Store() }},       // want `\(.vault.Store → os.Remove.\)`
		{AddFunc: func(any) { storeIn(tape{}) }}, // want `\(.storeIn → tape.Store → os.Remove.\)`
		{AddFunc: func(any) { storeIn(a.scratch) }},
		{AddFunc: func(any) { storeInAll(a.scratch, flash{}) }}, // want `\(.storeInAll → flash.Store → os.Remove.\)`
		{AddFunc: func(any) { storeInAll(a.scratch) }},
		{AddFunc: a.toEveryMirror},
		{AddFunc: a.everyStep},
		{AddFunc: a.byKind},
		{AddFunc: func(any) { a.writers["Pod"]() }},
	}
}

type hub struct{ subscribers []func(any) }

func (h *hub) subscribe(f func(any)) { h.subscribers = append(h.subscribers, f) }

func (h *hub) publish(obj any) {
	for _, subscriber := range h.subscribers {
		subscriber(obj)
	}
}

func subscribers(h *hub) cache.ResourceEventHandler {
	h.subscribe(func(any) { check() })
	h.subscribe(func(any) { _ = os.Remove("state") }) // want `^the add handler does file I/O`
	return cache.ResourceEventHandlerFuncs{AddFunc: h.publish}
}

type onAnyEvent func()

func (f onAnyEvent) OnAdd(any, bool)   { f() }
func (f onAnyEvent) OnUpdate(_, _ any) { f() }
func (f onAnyEvent) OnDelete(any)      { f() }

var funcsAsHandlers = []cache.ResourceEventHandler{
	onAnyEvent(func() { check() }),
	onAnyEvent(func() { _ = os.Remove("state") }), // want `^the add handler does file I/O`
}
