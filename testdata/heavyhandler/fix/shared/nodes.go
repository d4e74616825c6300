// Package shared has handlers in two files, which get one type of queue.
package shared

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

type drainer struct{ nodes typedcore.NodeInterface }

func (d *drainer) handlers() cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: d.added, UpdateFunc: d.updated}
}

func (d *drainer) added(obj any) {
	node, ok := obj.(*corev1.Node)
	if ok && node.Spec.Unschedulable {
		d.Drain(node) // want `Drain → NodeInterface.Delete`
	}
}

func (d *drainer) updated(_, obj any) {
	current := obj.(*corev1.Node)
	if current.Spec.Unschedulable {
		d.Drain(current)
	}
}

func (d *drainer) Drain(node *corev1.Node) {
	_ = d.nodes.Delete(context.TODO(), node.Name, metav1.DeleteOptions{})
}
