package handlers

import (
	"context"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

type Controller struct{ core typedv1.CoreV1Interface }

func (c *Controller) Register(pods, nodes cache.SharedInformer) error {
	if _, err := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: c.podAdded, UpdateFunc: c.podUpdated}); err != nil {
		return err
	}
	_, err := nodes.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: c.nodeAdded, UpdateFunc: c.nodeUpdated})
	return err
}

func (c *Controller) podAdded(obj any) {
	pod := obj.(*corev1.Pod)
	log.Print(c.core.ConfigMaps(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{})) // recorded heavyhandler
	log.Print(c.core.Secrets(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}))    // hidden heavyhandler
}

func (c *Controller) podUpdated(_, obj any) {
	c.podAdded(obj) // recorded heavyhandler
}

func (c *Controller) nodeAdded(obj any) {
	c.settle(obj.(*corev1.Node)) // recorded heavyhandler
}

func (c *Controller) nodeUpdated(_, obj any) {
	c.settle(obj.(*corev1.Node)) // recorded heavyhandler
}

func (c *Controller) settle(node *corev1.Node) {
	log.Print("waiting for ", node.Name)
	time.Sleep(time.Second)
}
