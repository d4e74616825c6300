package fix

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/klog/v2"
)

func (b *binder) flush(ctx context.Context, pod *corev1.Pod) {
	_, _ = b.api.Update(ctx, pod, metav1.UpdateOptions{})
}

func (b *binder) deferHasIt(ctx context.Context, name string) {
	pod, _ := b.pods.Get(name)
	defer b.flush(ctx, pod)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
}

func (b *binder) deferredLiteralHasIt(ctx context.Context, name string) {
	pod, _ := b.pods.Get(name)
	defer func(done *corev1.Pod) { b.flush(ctx, done) }(pod)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
}

func (b *binder) deferHasOtherName(ctx context.Context, name string) {
	cached, _ := b.pods.Get(name)
	defer b.flush(ctx, cached)
	pod := cached
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
}

func (b *binder) goroutineHasIt(ctx context.Context, name string, changed chan bool) {
	pod, _ := b.pods.Get(name)
	go func(done *corev1.Pod) {
		<-changed
		b.flush(ctx, done)
	}(pod)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	close(changed)
}

func (b *binder) methodValueHasIt(ctx context.Context, name string) {
	pod, _ := b.pods.Get(name)
	finalizers := pod.GetFinalizers
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	klog.Info(finalizers())
	b.flush(ctx, pod)
}

func (b *binder) listHasIt(ctx context.Context, name string) {
	pod, _ := b.pods.Get(name)
	batch := make([]*corev1.Pod, 1)
	copy(batch, []*corev1.Pod{pod})
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	b.flush(ctx, batch[0])
}

func (b *binder) mapHasIt(ctx context.Context, name string, byName map[string]*corev1.Pod) {
	pod, _ := b.pods.Get(name)
	maps.Copy(byName, map[string]*corev1.Pod{name: pod})
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	b.flush(ctx, pod)
}

func dropFinalizers(pod *corev1.Pod) { pod.Finalizers = nil }

func (b *binder) capturedBeforeItIsRead(ctx context.Context, name string) {
	var pod *corev1.Pod
	defer func() { b.flush(ctx, pod) }()
	pod, _ = b.pods.Get(name)
	dropFinalizers(pod) // want `^.pod. shares .* write to .Finalizers.`
}

func (b *binder) countOnHost() (n int) {
	all, _ := b.pods.List(labels.Everything())
	for _, other := range all {
		if other.Spec.HostNetwork {
			n++
		}
	}
	return n
}

func (b *binder) nextRoundLooks(ctx context.Context, names []string) {
	for _, name := range names {
		if b.countFree() > 2 {
			return
		}
		pod, _ := b.pods.Get(name)
		pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
		b.flush(ctx, pod)
	}
}

func (b *binder) deferredCallLooks(ctx context.Context, name string) {
	defer func() { klog.Info(b.countOnHost()) }()
	pod, _ := b.pods.Get(name)
	pod.Spec.HostNetwork = true // want `^.pod. shares .* write to .Spec.HostNetwork.`
	b.flush(ctx, pod)
}

func (b *binder) changedAgainAfterSending(ctx context.Context, name string) {
	pod, _ := b.pods.Get(name)
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
	b.flush(ctx, pod)
	pod.Status.Message = "released"
}

func (b *binder) nextRoundPicksAgain(ctx context.Context, wanted int) {
	all, _ := b.pods.List(labels.Everything())
	for range wanted {
		var pod *corev1.Pod
		for _, candidate := range all {
			if len(candidate.Finalizers) > 0 {
				klog.Info(candidate.Name)
				pod = candidate
			}
		}
		pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
		b.flush(ctx, pod)
	}
}

func (b *binder) takenByName(ctx context.Context, names []string) {
	all, _ := b.pods.List(labels.Everything())
	byName := map[string]*corev1.Pod{}
	for _, each := range all {
		byName[each.Name] = each
	}
	for _, name := range names {
		pod := byName[name]
		pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
		b.flush(ctx, pod)
	}
}
