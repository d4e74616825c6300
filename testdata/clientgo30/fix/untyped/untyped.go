// Package untyped is fixed for a client-go that has no typed queues.
package untyped

import (
	"os"

	"k8s.io/client-go/tools/cache"
)

func watch(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { _ = os.Remove("state") }, // want `file I/O \(.os.Remove.\)`
	})
}
