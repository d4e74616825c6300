package seldom

import (
	corev1 "k8s.io/api/core/v1"

	"example.com/testdata/heavyhandler/store"
)

func (c *controller) nodeAdded(obj any) {
	node := obj.(*corev1.Node)
	if node.Spec.ProviderID == "" {
		c.recorder.Event(node, corev1.EventTypeWarning, "NoProvider", "")
	}
	if node.Spec.Unschedulable {
		store.Save(node) // want `nodeAdded. does file I/O .* as does update handler .controller.nodeUpdated`
	}
}
