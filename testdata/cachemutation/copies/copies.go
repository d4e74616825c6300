// Package copies has functions that copy a cached object on some paths only.
package copies

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
)

type controller struct {
	pods corelisters.PodNamespaceLister
}

func (c *controller) copiedTooLate() *corev1.Pod {
	pod, _ := c.pods.Get("a")
	pod.Spec.NodeName = "" // want `^.pod. shares .* write to .Spec.NodeName.`
	return pod.DeepCopy()
}

func (c *controller) originalChangedBesideCopy() *corev1.Pod {
	pod, _ := c.pods.Get("a")
	before := pod.DeepCopy()
	pod.Spec.NodeName = "" // want `^.pod. shares .* write to .Spec.NodeName.`
	return before
}

func (c *controller) copiedOnOneBranch() {
	pod, _ := c.pods.Get("a")
	if pod.Labels == nil {
		pod = pod.DeepCopy()
		pod.Labels = map[string]string{}
	}
	pod.Labels["a"] = "b" // want `^.pod. shares .* write to .Labels.`
}

func (c *controller) copiedWhenNeeded(bind, label bool) {
	pod, _ := c.pods.Get("a")
	if bind || label {
		pod = pod.DeepCopy()
	}
	if bind {
		pod.Spec.NodeName = "a"
	}
}

func (c *controller) copiedUnlessDone() {
	pod, _ := c.pods.Get("a")
	stale := pod.Spec.NodeName != ""
	if stale {
		pod = pod.DeepCopy()
	}
	if !stale {
		return
	}
	pod.Spec.NodeName = ""
}

func (c *controller) copiedOnce(keys []string) {
	pod, _ := c.pods.Get("a")
	copied := false
	for _, key := range keys {
		if !copied {
			pod, copied = pod.DeepCopy(), true
		}
		delete(pod.Labels, key)
	}
}

func (c *controller) copiedWhileSame(keys []string) {
	cached, _ := c.pods.Get("a")
	pod := cached
	for _, key := range keys {
		if pod == cached {
			pod = cached.DeepCopy()
		}
		delete(pod.Labels, key)
	}
}

func (c *controller) mapCopiedOnce(keys []string) map[string]string {
	pod, _ := c.pods.Get("a")
	rest, copied := pod.Labels, false
	for _, key := range keys {
		if !copied {
			rest = maps.Clone(rest)
			copied = true
		}
		delete(rest, key)
	}
	return rest
}

func (c *controller) onlyNewObjectChanged() {
	pod, err := c.pods.Get("a")
	create := apierrors.IsNotFound(err)
	if create {
		pod = &corev1.Pod{}
	}
	if create {
		pod.Name = "a"
	}
}

func (c *controller) newOrCachedObjectChanged() {
	pod, err := c.pods.Get("a")
	if apierrors.IsNotFound(err) {
		pod = &corev1.Pod{}
	}
	pod.Spec.NodeName = "a" // want `^.pod. shares .* write to .Spec.NodeName.`
}

func (c *controller) mapMadeOnlyWhenNil() {
	pod, _ := c.pods.Get("a")
	all := pod.GetLabels()
	if all == nil {
		all = map[string]string{}
	}
	if all["a"] == "" {
		all["a"] = "b" // want `^.all. shares .* write to .Labels.`
	}
}

func (c *controller) itemsReplacedByCopies() {
	all, _ := c.pods.List(labels.Everything())
	for i := range all {
		all[i] = all[i].DeepCopy()
		all[i].Spec.NodeName = ""
	}
	for _, pod := range all {
		pod.Finalizers = nil
	}
}

func (c *controller) itemsCopiedByValue() {
	all, _ := c.pods.List(labels.Everything())
	var items []corev1.Pod
	for _, pod := range all {
		items = append(items, *pod)
	}
	items[0].Spec.NodeName = ""
	items[0].Labels["a"] = "b" // want `^.items\[0\]. shares .* write to .Labels.`
}

func (c *controller) get(name string, copied bool) *corev1.Pod {
	pod, _ := c.pods.Get(name)
	if copied {
		return pod.DeepCopy()
	}
	return pod
}

func (c *controller) copyAskedFor() { c.get("a", true).Spec.NodeName = "" }

func withLabel(pod *corev1.Pod, keys []string) *corev1.Pod {
	copied := false
	for _, key := range keys {
		if !copied {
			pod = pod.DeepCopy()
			copied = true
		}
		pod.Labels[key] = ""
	}
	return pod
}

func (c *controller) calleeCopiesOnWrite() {
	pod, _ := c.pods.Get("a")
	withLabel(pod, nil)
}

func copyLabels(in *corev1.Pod) *corev1.Pod {
	out := *in
	if in.Labels != nil {
		out.Labels = maps.Clone(in.Labels)
	}
	if len(out.Finalizers) > 0 {
		out.Finalizers = append([]string(nil), out.Finalizers...)
	}
	if in.Labels != nil {
		out.Annotations = maps.Clone(in.Annotations)
	}
	return &out
}

func (c *controller) copiedUnlessEmpty() {
	cached, _ := c.pods.Get("a")
	pod := copyLabels(cached)
	delete(pod.Labels, "a")
	clear(pod.Finalizers)
	delete(pod.Annotations, "a") // want `the write to .Annotations. `
}

func unbind(pod *corev1.Pod, inPlace bool) {
	if !inPlace {
		pod = pod.DeepCopy()
	}
	pod.Spec.NodeName = ""
}

func (c *controller) calleeToldToCopy() {
	pod, _ := c.pods.Get("a")
	unbind(pod, false)
}

func (c *controller) copiedOnlyForDryRun(dryRun bool) {
	pod, _ := c.pods.Get("a")
	if dryRun {
		pod = pod.DeepCopy()
	}
	pod.Spec.NodeName = "" // want `^.pod. shares .* write to .Spec.NodeName.`
}

func (c *controller) keysHoldDifferentThings() {
	pod, _ := c.pods.Get("a")
	patch := map[string]map[string]string{"old": pod.Labels, "new": {}}
	patch["was"] = pod.Annotations
	patch["new"]["a"] = "b"
}

func (c *controller) copiedUnlessReadFailed() {
	pod, err := c.pods.Get("a")
	if err == nil {
		pod = pod.DeepCopy()
	}
	if err != nil {
		pod = &corev1.Pod{}
	}
	pod.Spec.NodeName = ""
}

func (c *controller) changedWhenLaterStepFails(step func() error) {
	pod, err := c.pods.Get("a")
	if err != nil {
		return
	}
	if err = step(); err != nil {
		pod.Status.Phase = corev1.PodFailed // want `^.pod. shares .* write to .Status.Phase.`
	}
}

func (c *controller) cachedOrNew() (pod *corev1.Pod, exists bool) {
	if pod, err := c.pods.Get("a"); err == nil {
		return pod, true
	}
	return &corev1.Pod{}, false
}

func (c *controller) changedOnlyIfNew() {
	if pod, exists := c.cachedOrNew(); !exists {
		pod.Name = "a"
	}
}

func (c *controller) changedOnlyIfCached() {
	if pod, exists := c.cachedOrNew(); exists {
		pod.Name = "a" // want `^.pod. shares .* write to .Name.`
	}
}

func evict(pod *corev1.Pod, dryRun bool) {
	if dryRun {
		return
	}
	pod.Spec.NodeName = ""
}

func (c *controller) calleeToldNotToWrite() {
	pod, _ := c.pods.Get("a")
	evict(pod, true)
	evict(pod, false) // want `in .evict`
}
