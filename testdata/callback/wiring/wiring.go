// Package wiring turns its callers' functions into callbacks and workers.
package wiring

import (
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

func OnDelete(deleted func(any)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{DeleteFunc: deleted}
}

func Filtered(filter func(any) bool, deleted func(any)) cache.ResourceEventHandler {
	return cache.FilteringResourceEventHandler{FilterFunc: filter, Handler: OnDelete(deleted)}
}

func Logged(next func(any)) func(any) {
	return func(obj any) {
		println(obj)
		next(obj)
	}
}

func Unwrapped(next func(any)) func(any) {
	return func(obj any) {
		if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
			obj = tombstone.Obj
		}
		next(obj)
	}
}

type Options struct{ Sync func(string) }

type Worker struct {
	queue workqueue.TypedInterface[string]
	sync  func(string)
}

func NewWorker(o Options) *Worker { return &Worker{sync: o.Sync} }

func (w *Worker) Step() { // want `queue worker, recovered false`
	key, _ := w.queue.Get()
	w.sync(key)
}

func Next(queue workqueue.TypedInterface[string]) (string, bool) { return queue.Get() } // want `queue worker`
