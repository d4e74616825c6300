//go:build !minimal

package builds

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
)

func (c *controller) handlers() []funcs {
	return []funcs{{AddFunc: c.nodeAdded}, {AddFunc: c.podAdded, DeleteFunc: c.podDeleted}}
}

// The controller cannot have a field of a type that is declared here.
func (c *controller) nodeAdded(obj any) {
	node := obj.(*corev1.Node)
	if _, err := c.core.Nodes().UpdateStatus(context.TODO(), node, metav1.UpdateOptions{}); err != nil { // want `nodeAdded. writes`
		klog.ErrorS(err, "Cannot update the node")
	}
}

func (c *controller) podAdded(obj any) {
	pod := obj.(*corev1.Pod)
	if _, err := c.core.Pods(pod.Namespace).UpdateStatus(context.TODO(), pod, metav1.UpdateOptions{}); err != nil { // want `podAdded. writes`
		klog.ErrorS(err, "Cannot update the pod")
	}
}
