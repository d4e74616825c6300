package inline

import "k8s.io/client-go/tools/cache"

type storer interface{ Store() }

type archive struct {
	durable, scratch, either storer
	mirrors                  []storer
	steps                    []func()
	writers, mixed           map[string]func()
}

func check() {}

func newArchive(dryRun bool) *archive {
	a := &archive{
		durable: disk{}, scratch: memory{}, either: disk{},
		mirrors: []storer{memory{}, disk{}},
		writers: map[string]func(){"Secret": save},
		mixed:   map[string]func(){"Secret": save},
	}
	a.steps = append(a.steps, check, save)
	a.mixed["Pod"] = check
	if dryRun {
		a.either = memory{}
	}
	return a
}

func storeIn(s storer) { s.Store() }

func (a *archive) toEveryMirror(any) {
	for _, mirror := range a.mirrors {
		mirror.Store() // want `\(disk.Store → save → os.WriteFile\)`
	}
}

func (a *archive) everyStep(any) {
	for _, step := range a.steps {
		step() // want `\(save → os.WriteFile\)`
	}
}

func (a *archive) byKind(any) {
	if write, ok := a.writers["Secret"]; ok {
		write() // want `does file I/O`
	}
}

func (a *archive) handlers() []cache.ResourceEventHandlerFuncs {
	return []cache.ResourceEventHandlerFuncs{
		{AddFunc: func(any) { a.durable.Store() }}, // want `\(disk.Store → save → os.WriteFile\)`
		{AddFunc: func(any) { a.scratch.Store() }},
		{AddFunc: func(any) { a.either.Store() }},
		{AddFunc: func(any) { storeIn(a.durable) }}, // want `\(storeIn → disk.Store → save → os.WriteFile\)`
		{AddFunc: func(any) { storeIn(a.scratch) }},
		{AddFunc: a.toEveryMirror},
		{AddFunc: a.everyStep},
		{AddFunc: a.byKind},
		{AddFunc: func(any) { a.mixed["Pod"]() }},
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
	h.subscribe(func(any) { save() }) // want `add handler does file I/O`
	return cache.ResourceEventHandlerFuncs{AddFunc: h.publish}
}

type onAnyEvent func()

func (f onAnyEvent) OnAdd(any, bool)   { f() }
func (f onAnyEvent) OnUpdate(_, _ any) { f() }
func (f onAnyEvent) OnDelete(any)      { f() }

var funcsAsHandlers = []cache.ResourceEventHandler{
	onAnyEvent(func() { check() }),
	onAnyEvent(func() { save() }), // want `handler does file I/O`
}
