// Package wired has handlers whose wiring or whose work is in another package.
package wired

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"example.com/testdata/heavyhandler/store"
	"example.com/testdata/heavyhandler/wiring"
)

func constructors(informer cache.SharedInformer) {
	wiring.Handler(nil, func(_, _ any) { time.Sleep(time.Second) }) // want `update handler sleeps`
	wiring.OnAdd(informer, func(any) { time.Sleep(time.Second) })   // want `add handler sleeps`
	wiring.Typed(func(*corev1.Pod) { time.Sleep(time.Second) })     // want `update handler sleeps`
	wiring.Async(func(any) { time.Sleep(time.Second) })
	wiring.FromOptions(wiring.Options{
		Deleted: func(any) { time.Sleep(time.Second) }, // want `delete handler sleeps`
		Resync:  func(any) { time.Sleep(time.Second) },
	})
}

func importedWork(s store.Store) []cache.ResourceEventHandlerFuncs {
	return []cache.ResourceEventHandlerFuncs{
		{AddFunc: store.Save}, // want "add handler `store.Save` does file I/O ..store.Save → os.WriteFile"
		{AddFunc: store.Remember},
		{AddFunc: store.Saver()}, // want "add handler `store.Saver` does file I/O"
		{AddFunc: wiring.Logged(func(any) { time.Sleep(time.Second) })}, // want `add handler sleeps`
		{AddFunc: wiring.Logged(store.Remember)},
		{AddFunc: func(obj any) { s.Save(obj) }},                                             // want `\(.Store.Save → Save → os.WriteFile.\)`
		{AddFunc: func(obj any) { store.InTransaction(func() { time.Sleep(time.Second) }) }}, // want `\(.store.InTransaction → f → time.Sleep.\)`
		{AddFunc: func(obj any) { store.Flush(true) }},                                       // want `\(.store.Flush → Save → os.WriteFile.\)`
		{AddFunc: func(obj any) { store.Flush(false) }},
		{AddFunc: func(obj any) { wiring.Logged(func(any) { time.Sleep(time.Second) })(obj) }}, // want `\(.wiring.Logged → next → time.Sleep.\)`
		{AddFunc: func(obj any) { wiring.Logged(store.Remember)(obj) }},
	}
}

func runsImportedTable(obj any) {
	for _, step := range store.Steps {
		step(obj) // want `\(.store.Steps → os.Remove.\)`
	}
}

func importedValues() []cache.ResourceEventHandlerFuncs {
	notifier := store.NewNotifier(func() { time.Sleep(time.Second) })
	return []cache.ResourceEventHandlerFuncs{
		{AddFunc: store.Remover()}, // want "add handler `store.Remover` does file I/O"
		{AddFunc: runsImportedTable},
		{AddFunc: func(any) { notifier.Changed() }}, // want `\(.Notifier.Changed → notify → time.Sleep.\)`
		{AddFunc: func(any) { notifier.ChangedLater() }},
	}
}
