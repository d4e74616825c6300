// Package mixed has work of which each event counts, and work of which only the newest does.
package mixed

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"example.com/testdata/heavyhandler/store"
)

func nodeHandlers() cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if node := obj.(*corev1.Node); node.Spec.Unschedulable {
			store.Save(node) // want `store.Save`
		}
	}}
}
