package fix

import (
	"context"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type binder struct {
	api      typedcore.PodInterface
	pods     corelisters.PodNamespaceLister
	nodes    corelisters.NodeLister
	queue    workqueue.TypedRateLimitingInterface[string]
	recorder record.EventRecorder
	Waiting  []*corev1.Pod
	Busy     map[*corev1.Pod]bool
	Done     func()
	Notify   func(*corev1.Pod)
	changes  chan *corev1.Pod
}

func (b *binder) processNext(ctx context.Context) bool {
	key, shutdown := b.queue.Get()
	if shutdown {
		return false
	}
	defer b.queue.Done(key)
	if err := b.workersSync(ctx, key); err != nil {
		b.queue.AddRateLimited(key)
		return true
	}
	b.queue.Forget(key)
	return true
}

func (b *binder) workersSync(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	updated, err := b.api.Update(ctx, pod, metav1.UpdateOptions{})
	if err != nil {
		return err
	}
	b.recorder.Event(updated, corev1.EventTypeNormal, "Released", "The pod may go")
	node, err := b.nodes.Get(pod.Spec.NodeName)
	klog.InfoS("Released", "pod", klog.KObj(pod), "node", node)
	return err
}

func (b *binder) insideRetry(ctx context.Context, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod, err := b.pods.Get(name)
		if err != nil {
			return err
		}
		pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
		_, err = b.api.Update(ctx, pod, metav1.UpdateOptions{})
		return err
	})
}

func (b *binder) partGoesBack(ctx context.Context, name string) error {
	pod, _ := b.pods.Get(name)
	var kept []corev1.Toleration
	for _, toleration := range pod.Spec.Tolerations {
		if toleration.Key != "" {
			kept = append(kept, toleration)
		}
	}
	pod.Spec.Tolerations = kept // want `^.pod. shares .* write to .Spec.Tolerations.`
	_, err := b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (b *binder) starts(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	return b.sharedHelper(ctx, pod, "started")
}

func (b *binder) stopsAll(ctx context.Context) error {
	pods, err := b.pods.List(labels.Everything())
	for _, pod := range pods {
		err = b.sharedHelper(ctx, pod, "stopped")
	}
	return err
}

func (b *binder) sharedHelper(ctx context.Context, pod *corev1.Pod, phase string) error {
	if pod.Labels == nil || pod.Labels["phase"] == phase {
		return nil
	}
	pod.Labels["phase"] = phase // want `by way of binder.starts, binder.stopsAll`
	_, err := b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (b *binder) listsAgain(ctx context.Context, name string) (free int, err error) {
	pod, _ := b.pods.Get(name)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	_, err = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return b.countFree(), err
}

func (b *binder) countFree() (free int) {
	all, _ := b.pods.List(labels.Everything())
	for _, other := range all {
		if len(other.Finalizers) == 0 {
			free++
		}
	}
	return free
}

func (b *binder) zoneOf(ctx context.Context, name string) string {
	mine, _ := b.pods.Get(name)
	notes := mine.Annotations
	_ = b.callerLooks(ctx, name)
	return notes["zone"]
}

func (b *binder) callerLooks(ctx context.Context, name string) error {
	pod, _ := b.pods.Get(name)
	delete(pod.Annotations, "zone") // want `^.pod. shares .* write to .Annotations.`
	_, err := b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (b *binder) looksAfterRetry(ctx context.Context, name string) int {
	_ = b.callerOfRetryLooks(ctx, name)
	return b.countFree()
}

func (b *binder) callerOfRetryLooks(ctx context.Context, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod, _ := b.pods.Get(name)
		pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
		_, err := b.api.Update(ctx, pod, metav1.UpdateOptions{})
		return err
	})
}

func (b *binder) fieldMayHoldIt(ctx context.Context, name string) bool {
	pod, _ := b.pods.Get(name)
	pod.Spec.SchedulingGates = nil // want `^.pod. shares .* write to .Spec.SchedulingGates.`
	_, err := b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err == nil && len(b.Waiting[0].Spec.SchedulingGates) == 0
}

func (b *binder) unknownCodeFollows(ctx context.Context, name string) {
	pod, _ := b.pods.Get(name)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	_, _ = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	b.Done()
}

func (b *binder) handedToUnknownCode(ctx context.Context, name string) {
	pod, _ := b.pods.Get(name)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	_, _ = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	b.Notify(pod)
}

func (b *binder) noFixWhenPointersAreCompared(ctx context.Context, name string, others []*corev1.Pod) {
	pod, _ := b.pods.Get(name)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	_, _ = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	for _, other := range others {
		if other != pod {
			_ = b.api.Delete(ctx, other.Name, metav1.DeleteOptions{})
		}
	}
}

func (b *binder) noFixWhenPointerIsSearched(ctx context.Context, name string) int {
	pod, _ := b.pods.Get(name)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	_, _ = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return slices.Index(b.Waiting, pod)
}

func (b *binder) noFixWhenPointerIsKey(ctx context.Context, name string) {
	pod, _ := b.pods.Get(name)
	b.Busy[pod] = true
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	_, _ = b.api.Update(ctx, pod, metav1.UpdateOptions{})
}

func (b *binder) noFixWhenWorkerReadsTheNote(_, obj any) {
	pod := obj.(*corev1.Pod)
	pod.Annotations["reason"] = "updated" // want `^.pod. shares .* write to .Annotations.`
	klog.InfoS("Queued", "pod", klog.KObj(pod))
	if key, err := cache.MetaNamespaceKeyFunc(pod); err == nil {
		b.queue.Add(key)
	}
}

func (b *binder) changedToBeCompared(before, after any) {
	old, pod := before.(*corev1.Pod), after.(*corev1.Pod)
	old.ResourceVersion = pod.ResourceVersion // want `^.old. shares .* write to .ResourceVersion.`
	if !reflect.DeepEqual(old, pod) {
		b.queue.Add(pod.Name)
	}
}

func (b *binder) handlers() []cache.ResourceEventHandlerFuncs {
	return []cache.ResourceEventHandlerFuncs{
		{UpdateFunc: b.noFixWhenWorkerReadsTheNote},
		{UpdateFunc: b.changedToBeCompared, AddFunc: func(obj any) { b.changes <- obj.(*corev1.Pod) }},
	}
}

func (b *binder) noFixWhenTakenFromChannel(ctx context.Context) {
	pod := <-b.changes
	pod.Finalizers = nil // want `kept in .changes.`
	_, _ = b.api.Update(ctx, pod, metav1.UpdateOptions{})
}
