// Package decorated puts its handlers behind those of another package.
package decorated

import (
	"os"

	"k8s.io/client-go/tools/cache"

	"example.com/testdata/heavyhandler/decorated/decorators"
)

type cleaner struct{}

func (cleaner) OnAdd(any, bool)   {}
func (cleaner) OnUpdate(any, any) {}
func (cleaner) OnDelete(any)      { _ = os.RemoveAll("work") }

func register(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(decorators.Detached(cleaner{}))
	_, _ = informer.AddEventHandler(decorators.Detached(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { _ = os.Mkdir("work", 0o700) },
	}))
	_, _ = informer.AddEventHandler(decorators.AddsOnly(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { _ = os.Remove("state") }, // want `^the add handler does file I/O`
	}))
	own := &selfRegistering{}
	own.register(informer)
}

type selfRegistering struct{}

func (s *selfRegistering) register(informer cache.SharedInformer) { _, _ = informer.AddEventHandler(s) }

func (*selfRegistering) OnAdd(any, bool)   {}
func (*selfRegistering) OnUpdate(any, any) {}
func (*selfRegistering) OnDelete(any)      { _ = os.Remove("lock") } // want `does file I/O`
