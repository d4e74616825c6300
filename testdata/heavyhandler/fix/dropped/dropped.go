// Package dropped has handlers that do nothing about the error of their work.
package dropped

import (
	"context"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

type controller struct {
	core typedv1.CoreV1Interface
}

func (c *controller) handlers() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: c.blank, UpdateFunc: c.bare, DeleteFunc: c.logged}
}

func (c *controller) blank(obj any) {
	pod := obj.(*corev1.Pod)
	_ = c.core.Secrets(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}) // want `blank. writes`
}

func (c *controller) bare(_, obj any) {
	pod := obj.(*corev1.Pod)
	c.core.ConfigMaps(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}) // want `bare. writes`
}

func (c *controller) logged(obj any) {
	if pod, ok := obj.(*corev1.Pod); ok {
		log.Print(c.core.Services(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{})) // want `logged. writes`
	}
}

func (c *controller) stored() (cache.ResourceEventHandler, *error) {
	var last error
	return cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) {
		last = c.core.Nodes().Delete(context.TODO(), "spare", metav1.DeleteOptions{}) // want `delete handler writes`
	}}, &last
}

func emptyBranch(ctx context.Context, pods typedv1.PodInterface) cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if _, err := pods.Patch(ctx, obj.(*corev1.Pod).Name, "", nil, metav1.PatchOptions{}); err != nil { // want `writes .*PodInterface.Patch`
			// Nobody needs to know.
		}
	}}
}
