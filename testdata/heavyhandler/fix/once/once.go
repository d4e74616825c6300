// Package once has work that goes to a queue, but must not be tried again.
package once

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

type controller struct {
	core      typedcore.CoreV1Interface
	OnFailure func(*corev1.Pod)
}

func (c *controller) handlers() []cache.ResourceEventHandlerFuncs {
	return []cache.ResourceEventHandlerFuncs{{AddFunc: c.startsGoroutine}, {AddFunc: c.tellsListener}, {AddFunc: c.foretells}}
}

func (c *controller) startsGoroutine(obj any) {
	if pod := obj.(*corev1.Pod); pod.Spec.HostNetwork {
		if _, err := c.core.Nodes().Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{}); err != nil { // want `startsGoroutine. reads`
			go klog.Flush()
		}
	}
}

func (c *controller) tellsListener(obj any) {
	if pod := obj.(*corev1.Pod); pod.Spec.HostNetwork {
		if _, err := c.core.Secrets(pod.Namespace).Get(context.TODO(), pod.Name, metav1.GetOptions{}); err != nil { // want `tellsListener. reads`
			c.OnFailure(pod)
		}
	}
}

func (c *controller) foretells(obj any) {
	if pod := obj.(*corev1.Pod); pod.Spec.HostNetwork {
		if err := c.core.PersistentVolumes().Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil { // want `foretells. writes`
			klog.ErrorS(err, "Cannot clean up, so the volume will leak")
			return
		}
	}
}
