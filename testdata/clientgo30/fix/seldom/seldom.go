// Package seldom has work that can be neither retried nor merged, and that most events skip.
package seldom

import (
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
)

func Retire(node *corev1.Node) { _ = os.Remove(node.Name) }

func handlers() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if node := obj.(*corev1.Node); node.Spec.Unschedulable {
			Retire(node) // want `Retire → os.Remove`
		}
	}}
}
