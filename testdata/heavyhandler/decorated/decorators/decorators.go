// Package decorators wraps the handlers of its importers.
package decorators

import "k8s.io/client-go/tools/cache"

type detached struct{ next cache.ResourceEventHandler }

// Detached gives each event a goroutine of its own.
func Detached(next cache.ResourceEventHandler) cache.ResourceEventHandler { return detached{next} }

func (d detached) OnAdd(obj any, initial bool) { go d.next.OnAdd(obj, initial) }
func (d detached) OnUpdate(old, obj any)       { go d.next.OnUpdate(old, obj) }
func (d detached) OnDelete(obj any)            { go d.next.OnDelete(obj) }

// AddsOnly drops the other events.
func AddsOnly(next cache.ResourceEventHandler) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { next.OnAdd(obj, false) }}
}
