package seldom

import (
	"os"

	corev1 "k8s.io/api/core/v1"

	"example.com/testdata/heavyhandler/store"
)

func (c *controller) nodeUpdated(oldObj, newObj any) {
	old, node := oldObj.(*corev1.Node), newObj.(*corev1.Node)
	if old.Spec.Unschedulable || !node.Spec.Unschedulable {
		return
	}
	store.Save(node)
}

func (c *controller) isAwaited(obj any) {
	if node, ok := obj.(*corev1.Node); ok && node.Spec.Unschedulable {
		c.drained[node.Name] = os.Remove(node.Name) == nil // want `isAwaited. does file I/O`
	}
}

func (c *controller) isAwaitedByDefer(obj any) {
	if node, ok := obj.(*corev1.Node); ok && node.Spec.Unschedulable {
		c.drained[node.Name] = os.RemoveAll(node.Name) == nil // want `isAwaitedByDefer. does file I/O`
	}
}
