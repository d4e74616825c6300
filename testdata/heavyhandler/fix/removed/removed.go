// Package removed has a handler that is registered for one call.
package removed

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"example.com/testdata/heavyhandler/store"
)

func followRollout(ctx context.Context, nodes cache.SharedInformer) error {
	registration, err := nodes.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if node := obj.(*corev1.Node); node.Spec.Unschedulable {
			store.Save(node) // want `store.Save`
		}
	}})
	if err != nil {
		return err
	}
	<-ctx.Done()
	return nodes.RemoveEventHandler(registration)
}
