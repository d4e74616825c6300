// Package wiring builds handlers out of its callers' functions.
package wiring

import "k8s.io/client-go/tools/cache"

func Handler(add func(any), update func(any, any)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: add, UpdateFunc: update}
}

func OnAdd(informer cache.SharedInformer, add func(any)) {
	_, _ = informer.AddEventHandler(Handler(add, nil))
}

func Typed[T any](changed func(T)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, obj any) { changed(obj.(T)) }}
}

func Logged(next func(any)) func(any) {
	return func(obj any) {
		println("event")
		next(obj)
	}
}

func Async(add func(any)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { go add(obj) }}
}

type Options struct {
	Deleted func(any)
	Resync  func(any)
}

func FromOptions(o Options) cache.ResourceEventHandler {
	go o.Resync(nil)
	return cache.ResourceEventHandlerFuncs{DeleteFunc: o.Deleted}
}
