package copies

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

func (c *controller) copiedIfLoopRuns(stale []string) {
	pod, _ := c.pods.Get("a")
	if len(stale) > 0 {
		pod = pod.DeepCopy()
	}
	for _, key := range stale {
		delete(pod.Labels, key)
	}
}

func (c *controller) copiedIfOtherLoopRuns(stale, added []string) {
	pod, _ := c.pods.Get("a")
	if len(added) > 0 {
		pod = pod.DeepCopy()
	}
	for _, key := range stale {
		delete(pod.Labels, key) // want `write to .Labels.`
	}
}

func (c *controller) copiedForEveryAction(action string) {
	pod, _ := c.pods.Get("a")
	if action != "" {
		pod = pod.DeepCopy()
	}
	switch action {
	case "release":
		pod.Finalizers = nil
	case "unbind":
		pod.Spec.NodeName = ""
	}
}

func (c *controller) copiedForOneAction(action string) {
	pod, _ := c.pods.Get("a")
	if action == "release" {
		pod = pod.DeepCopy()
	}
	switch action {
	case "release":
		pod.Finalizers = nil
	case "unbind":
		pod.Spec.NodeName = "" // want `write to .Spec.NodeName.`
	}
}

func isHeld(pod *corev1.Pod) bool { return len(pod.Finalizers) > 0 }

func (c *controller) copiedUnderSameCall() {
	pod, _ := c.pods.Get("a")
	if isHeld(pod) {
		pod = pod.DeepCopy()
	}
	if isHeld(pod) {
		pod.Finalizers = nil
	}
}

func (c *controller) copiedUnderOppositeCall() {
	pod, _ := c.pods.Get("a")
	if !isHeld(pod) {
		pod = pod.DeepCopy()
	}
	if isHeld(pod) {
		pod.Finalizers = nil // want `write to .Finalizers.`
	}
}

var errDeleted = errors.New("deleted")

func failedTo(what string, err error) error { return fmt.Errorf("%s: %w", what, err) }

func saved(pod *corev1.Pod, store cache.Store) (*corev1.Pod, error) {
	if pod.DeletionTimestamp != nil {
		return pod, errDeleted
	}
	if err := store.Resync(); err != nil {
		return pod, err
	}
	if _, err := cache.MetaNamespaceKeyFunc(pod); err != nil {
		return pod, failedTo("name it", err)
	}
	return pod.DeepCopy(), nil
}

func (c *controller) originalOnlyBesideError(store cache.Store) {
	pod, _ := c.pods.Get("a")
	pod, err := saved(pod, store)
	if err != nil {
		return
	}
	pod.Spec.NodeName = ""
}

func (c *controller) originalBesideIgnoredError(store cache.Store) {
	pod, _ := c.pods.Get("a")
	pod, _ = saved(pod, store)
	pod.Spec.NodeName = "" // want `write to .Spec.NodeName.`
}

func copyIfObject(item any) any {
	if object, ok := item.(runtime.Object); ok {
		return object.DeepCopyObject()
	}
	return item
}

func copyIfNode(item any) any {
	if node, ok := item.(*corev1.Node); ok {
		return node.DeepCopy()
	}
	return item
}

func copiedByType(nodes, pods cache.Indexer) {
	item, _, _ := nodes.GetByKey("a")
	copyIfObject(item).(*corev1.Node).Labels = nil
	copyIfNode(item).(*corev1.Node).Labels = nil

	item, _, _ = pods.GetByKey("a")
	copyIfNode(item).(*corev1.Pod).Finalizers = nil // want `write to .Finalizers.`
}

func objectInTombstone(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) {
		if _, ok := obj.(*corev1.Pod); ok {
			return
		}
		if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
			if pod, ok := tombstone.Obj.(*corev1.Pod); ok {
				pod.Finalizers = nil // want `write to .Finalizers.`
			}
		}
	}})
}

type draft struct {
	pod    *corev1.Pod
	copied bool
}

func (d *draft) label(key string) {
	if !d.copied {
		d.pod, d.copied = d.pod.DeepCopy(), true
	}
	d.pod.Labels[key] = ""
}

func (d *draft) annotate(key string) { d.pod.Annotations[key] = "" }

func (c *controller) copiedOnDemand() {
	pod, _ := c.pods.Get("a")
	d := &draft{pod: pod}
	d.label("a")
	d.annotate("b")
}

func (c *controller) writtenBeforeDemand() {
	pod, _ := c.pods.Get("a")
	d := &draft{pod: pod}
	d.annotate("b") // want `write to .Annotations.`
	d.label("a")
}

func (c *controller) appendedToClipped() []string {
	pod, _ := c.pods.Get("a")
	return append(slices.Clip(pod.Finalizers[:1]), pod.Finalizers[2:]...)
}
