package whole

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
)

type named = metav1.Object

func (c *controller) isTested(obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return
	}
	if _, err := c.core.Pods(pod.Namespace).UpdateStatus(context.TODO(), pod, metav1.UpdateOptions{}); err != nil { // want `isTested. writes`
		klog.ErrorS(err, "Cannot update the pod")
	}
}

func (c *controller) forwards(_, pod any) {
	c.isTested(pod)
}

func (c *controller) sharesMap(obj any) {
	pod := obj.(*corev1.Pod)
	if _, err := c.core.Nodes().Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{}); err != nil { // want `sharesMap. reads`
		klog.ErrorS(err, "Cannot get the node")
		return
	}
	c.known[pod.Name] = true
}

func (c *controller) holdsLock(obj any) {
	c.mu.Lock()
	_, err := c.core.Nodes().Update(context.TODO(), obj.(*corev1.Node), metav1.UpdateOptions{}) // want `holdsLock. writes`
	if err != nil {
		c.mu.Unlock()
		return
	}
	c.mu.Unlock()
}

// A retry would count the event again.
func (c *controller) countsFirst(obj any) {
	pod := obj.(*corev1.Pod)
	c.events++
	if err := c.core.Secrets(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil { // want `countsFirst. writes`
		klog.ErrorS(err, "Cannot clean up")
	}
}

func (c *controller) isRebound(obj any) {
	pod := obj.(*corev1.Pod)
	if err := c.core.Services(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil { // want `isRebound. writes`
		klog.ErrorS(err, "Cannot clean up")
	}
}

func (c *controller) isHandedOut(obj any) {
	pod := obj.(*corev1.Pod)
	if err := c.core.ConfigMaps(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil { // want `isHandedOut. writes`
		klog.ErrorS(err, "Cannot clean up")
	}
}

// Refresh keeps its signature, so a queue can only merge its calls.
func (c *controller) Refresh(_, _ any) {
	if _, err := c.core.Namespaces().List(context.TODO(), metav1.ListOptions{}); err != nil { // want `Refresh. reads`
		klog.ErrorS(err, "Cannot list the namespaces")
	}
}

func (t *tracker[T]) isTestedByHelper(obj any) {
	if _, err := t.nodes.UpdateStatus(context.TODO(), obj.(*corev1.Node), metav1.UpdateOptions{}); err != nil { // want `isTestedByHelper. writes`
		klog.ErrorS(err, "Cannot update the node")
	}
}
