// Package bypass has handlers whose slow work for a few objects comes before the enqueueing of all.
package bypass

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type controller struct {
	nodes         typedcore.NodeInterface
	pods, orphans workqueue.TypedInterface[string]
	admitted      int
}

func (c *controller) handlers() []cache.ResourceEventHandlerFuncs {
	return []cache.ResourceEventHandlerFuncs{
		{AddFunc: c.slowBranch}, {AddFunc: c.slowCondition}, {AddFunc: c.slowDefinition},
		{AddFunc: c.alwaysAsks}, {AddFunc: c.tailUsesTheAnswer}, {AddFunc: c.tailMayLeave},
		{AddFunc: c.hidesTheKey}, {AddFunc: c.tailCounts},
	}
}

func (c *controller) isGone(node string) bool {
	_, err := c.nodes.Get(context.TODO(), node, metav1.GetOptions{})
	return err != nil
}

func (c *controller) isLeaving(node string) bool {
	found, err := c.nodes.Get(context.TODO(), node, metav1.GetOptions{})
	return err == nil && found.DeletionTimestamp != nil
}

func (c *controller) slowBranch(obj any) {
	pod := obj.(*corev1.Pod)
	if pod.Spec.NodeName != "" { // it is bound
		node, err := c.nodes.Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{}) // want `reads .*NodeInterface.Get`
		if err != nil {
			klog.ErrorS(err, "Reading the node")
			return
		}
		if node.Spec.Unschedulable {
			return
		}
	}
	// The worker does the rest.
	c.pods.Add(pod.Name)
}

func (c *controller) slowCondition(obj any) {
	pod := obj.(*corev1.Pod)
	if pod.Spec.NodeName != "" && c.isGone(pod.Spec.NodeName) { // want `isGone → NodeInterface.Get`
		c.orphans.Add(pod.Name)
		return
	}
	c.pods.Add(pod.Name)
}

func (c *controller) slowDefinition(obj any) {
	pod := obj.(*corev1.Pod)
	bound, nominated := pod.Spec.NodeName != "", pod.Status.NominatedNodeName != ""
	// A pod without its node is cleaned up.
	lost := bound && c.isLeaving(pod.Spec.NodeName) || nominated && pod.Status.Reason == "Preempted" // want `isLeaving → NodeInterface.Get`
	if lost {
		c.orphans.Add(pod.Name)
		return
	}
	klog.V(4).InfoS("Enqueueing", "pod", pod.Name)
	for _, owner := range pod.OwnerReferences {
		if owner.Kind == "Pod" {
			c.pods.Add(owner.Name)
			break
		}
	}
}

func (c *controller) alwaysAsks(obj any) {
	pod := obj.(*corev1.Pod)
	if err := c.nodes.Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil { // want `writes .*NodeInterface.Delete`
		return
	}
	c.pods.Add(pod.Name)
}

func (c *controller) exists(node string) bool {
	_, err := c.nodes.Get(context.TODO(), node, metav1.GetOptions{})
	return err == nil
}

func (c *controller) tailUsesTheAnswer(obj any) {
	pod := obj.(*corev1.Pod)
	if pod.Spec.HostNetwork {
		return
	}
	placed := pod.Spec.NodeName != "" && c.exists(pod.Spec.NodeName) // want `exists → NodeInterface.Get`
	if placed {
		c.orphans.Add(pod.Name)
	}
	klog.V(4).InfoS("Enqueueing", "placed", placed)
	c.pods.Add(pod.Name)
}

func (c *controller) tailMayLeave(obj any) {
	pod := obj.(*corev1.Pod)
	if pod.Spec.NodeName != "" {
		if _, err := c.nodes.Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{}); err != nil { // want `reads .*NodeInterface.Get`
			return
		}
	}
	key, err := cache.MetaNamespaceKeyFunc(pod)
	if err != nil {
		klog.ErrorS(err, "Making the key")
		return
	}
	c.pods.Add(key)
}

func (c *controller) hidesTheKey(obj any) {
	pod := obj.(*corev1.Pod)
	key := pod.Name
	if pod.Spec.NodeName != "" {
		key := pod.Spec.NodeName
		if _, err := c.nodes.Get(context.TODO(), key, metav1.GetOptions{}); err != nil { // want `reads .*NodeInterface.Get`
			return
		}
	}
	c.pods.Add(key)
}

// Two goroutines would race for the count.
func (c *controller) tailCounts(obj any) {
	pod := obj.(*corev1.Pod)
	if pod.Spec.NodeName != "" {
		if _, err := c.nodes.Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{}); err != nil { // want `reads .*NodeInterface.Get`
			return
		}
	}
	c.admitted++
	c.pods.Add(pod.Name)
}
