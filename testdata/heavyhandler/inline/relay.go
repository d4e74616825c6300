package inline

import (
	"os"

	"k8s.io/client-go/tools/cache"
)

// queued runs a handler on a goroutine of its own.
type queued struct {
	inner  cache.ResourceEventHandler
	events chan func()
}

func newQueued(inner cache.ResourceEventHandler) *queued {
	q := &queued{inner: inner, events: make(chan func(), 100)}
	go func() {
		for event := range q.events {
			event()
		}
	}()
	return q
}

func (q *queued) OnAdd(obj any, initial bool) { q.events <- func() { q.inner.OnAdd(obj, initial) } }
func (q *queued) OnUpdate(old, obj any)       { q.events <- func() { q.inner.OnUpdate(old, obj) } }
func (q *queued) OnDelete(obj any)            { q.events <- func() { q.inner.OnDelete(obj) } }

// counted runs a handler on the informer's goroutine.
type counted struct {
	inner  cache.ResourceEventHandler
	events int
}

func (c *counted) OnAdd(obj any, initial bool) { c.events++; c.inner.OnAdd(obj, initial) }
func (c *counted) OnUpdate(old, obj any)       { c.events++; c.inner.OnUpdate(old, obj) }
func (c *counted) OnDelete(obj any)            { c.events++; c.inner.OnDelete(obj) }

func wrap(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(newQueued(cache.ResourceEventHandlerFuncs{AddFunc: func(any) { save() }}))
	_, _ = informer.AddEventHandler(&counted{
		inner: cache.ResourceEventHandlerFuncs{AddFunc: func(any) { _ = os.Remove("state") }}, // want `^the add handler does file I/O`
	})
}
