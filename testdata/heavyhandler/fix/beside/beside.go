// Package beside has work that shares a map with other code of its informer.
package beside

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

type funcs = cache.ResourceEventHandlerFuncs

type controller struct {
	core  typedcore.CoreV1Interface
	known map[string]bool
}

func (c *controller) filtered() cache.ResourceEventHandler {
	return cache.FilteringResourceEventHandler{
		FilterFunc: func(any) bool { return len(c.known) < 100 },
		Handler: funcs{AddFunc: func(obj any) {
			pod := obj.(*corev1.Pod)
			if _, err := c.core.Nodes().Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{}); err != nil { // want `add handler reads`
				klog.ErrorS(err, "Cannot get the node")
				return
			}
			c.known[pod.Name] = true
		}},
	}
}

func (c *controller) assignedLater() funcs {
	handlers := funcs{AddFunc: c.secretAdded}
	handlers.DeleteFunc = func(any) { clear(c.known) }
	return handlers
}

func (c *controller) secretAdded(obj any) {
	secret := obj.(*corev1.Secret)
	if _, err := c.core.Namespaces().Get(context.TODO(), secret.Namespace, metav1.GetOptions{}); err != nil { // want `secretAdded. reads`
		klog.ErrorS(err, "Cannot get the namespace")
		return
	}
	c.known[secret.Name] = true
}

func (c *controller) siblingIsShared() (first, second funcs) {
	return funcs{DeleteFunc: c.forget}, funcs{AddFunc: c.serviceAdded, DeleteFunc: c.forget}
}

func (c *controller) forget(any) { clear(c.known) }

func (c *controller) serviceAdded(obj any) {
	service := obj.(*corev1.Service)
	if _, err := c.core.Secrets(service.Namespace).Get(context.TODO(), service.Name, metav1.GetOptions{}); err != nil { // want `serviceAdded. reads`
		klog.ErrorS(err, "Cannot get the secret")
		return
	}
	c.known[service.Name] = true
}

// This informer's HasSynced waits for its handlers.
func (c *controller) fill(source cache.ListerWatcher, stop chan struct{}) bool {
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: source, Handler: funcs{AddFunc: c.claimAdded}})
	go informer.Run(stop)
	return cache.WaitForCacheSync(stop, informer.HasSynced)
}

func (c *controller) claimAdded(obj any) {
	claim := obj.(*corev1.PersistentVolumeClaim)
	if _, err := c.core.PersistentVolumes().Get(context.TODO(), claim.Spec.VolumeName, metav1.GetOptions{}); err != nil { // want `claimAdded. reads`
		klog.ErrorS(err, "Cannot get the volume")
		return
	}
	c.known[claim.Name] = true
}

// The copies of a view share its map.
type view struct {
	maps  typedcore.ConfigMapInterface
	known map[string]bool
}

func (v view) handlers() funcs { return funcs{AddFunc: v.added, DeleteFunc: v.deleted} }

func (v view) deleted(any) { clear(v.known) }

func (v view) added(obj any) {
	pod := obj.(*corev1.Pod)
	if _, err := v.maps.Get(context.TODO(), pod.Name, metav1.GetOptions{}); err != nil { // want `view.added. reads`
		klog.ErrorS(err, "Cannot get the settings")
		return
	}
	v.known[pod.Name] = true
}
