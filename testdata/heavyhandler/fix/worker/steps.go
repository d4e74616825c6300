package worker

import (
	"context"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// stepper's worker takes several steps for each key.
type stepper struct {
	cs     kubernetes.Interface
	pods   corelisters.PodLister
	queue  workqueue.TypedRateLimitingInterface[string]
	synced atomic.Int64
	gone   map[any]bool
}

func (s *stepper) work(ctx context.Context) {
	key, _ := s.queue.Get()
	defer s.queue.Done(key)
	namespace, name, err := cache.SplitMetaNamespaceKey(key)
	if err != nil || s.unlink(ctx, namespace, name) != nil {
		return
	}
	if pod, err := s.pods.Pods(namespace).Get(name); err == nil {
		_ = s.report(ctx, pod.DeepCopy())
	}
	s.count(ctx, key)
	s.forget(ctx, key)
	s.tag(ctx, key)
}

func (s *stepper) unlink(ctx context.Context, namespace, name string) error {
	return s.cs.CoreV1().Secrets(namespace).Delete(ctx, name, metav1.DeleteOptions{})
}

func (s *stepper) report(ctx context.Context, pod *corev1.Pod) error {
	_, err := s.cs.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (s *stepper) count(ctx context.Context, key string) {
	s.synced.Add(1)
	_ = s.cs.CoreV1().Nodes().Delete(ctx, key, metav1.DeleteOptions{})
}

func (s *stepper) forget(ctx context.Context, key string) {
	_ = s.cs.CoreV1().Namespaces().Delete(ctx, key, metav1.DeleteOptions{})
}

func (s *stepper) tag(ctx context.Context, key string) {
	_ = s.cs.CoreV1().PersistentVolumes().Delete(ctx, key, metav1.DeleteOptions{})
}

func (s *stepper) namespaceAndName(obj any) {
	if pod, ok := obj.(*corev1.Pod); ok && pod.Spec.NodeName != "" {
		_ = s.unlink(context.TODO(), pod.Namespace, pod.Name) // want `\(.stepper.unlink → SecretInterface.Delete.\)`
		klog.InfoS("Unlinked", "pod", pod.Name)
	}
}

func (s *stepper) wholeObject(_, obj any) {
	pod := obj.(*corev1.Pod)
	_ = s.report(context.TODO(), pod.DeepCopy()) // want `\(.stepper.report → PodInterface.UpdateStatus.\)`
}

func (s *stepper) changesState(obj any) {
	s.count(context.TODO(), obj.(*corev1.Node).Name) // want `\(.stepper.count → NodeInterface.Delete.\)`
}

func (s *stepper) hasBusySibling(obj any) {
	s.forget(context.TODO(), obj.(*corev1.Namespace).Name) // want `\(.stepper.forget → NamespaceInterface.Delete.\)`
}

func (s *stepper) isAwaited(obj any) {
	s.tag(context.TODO(), obj.(*corev1.PersistentVolume).Name) // want `\(.stepper.tag → PersistentVolumeInterface.Delete.\)`
}

func (s *stepper) pauses(obj any) {
	key := obj.(*corev1.Node).Name
	time.Sleep(time.Second) // want `pauses. sleeps`
	s.queue.Add(key)
}

func (s *stepper) pausesForSome(obj any) {
	node := obj.(*corev1.Node)
	if node.Spec.Unschedulable {
		time.Sleep(time.Second) // want `pausesForSome. sleeps`
	}
	s.queue.Add(node.Name)
}

func (s *stepper) watch(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(funcs{AddFunc: s.namespaceAndName})
	_, _ = informer.AddEventHandler(funcs{UpdateFunc: s.wholeObject})
	_, _ = informer.AddEventHandler(funcs{AddFunc: s.changesState})
	_, _ = informer.AddEventHandler(funcs{AddFunc: s.hasBusySibling, DeleteFunc: func(obj any) { s.gone[obj] = true }})
	_, _ = informer.AddEventHandler(funcs{AddFunc: s.pauses})
	_, _ = informer.AddEventHandler(funcs{AddFunc: s.pausesForSome})
}

func (s *stepper) watchAndWait(informer cache.SharedInformer) cache.InformerSynced {
	registration, _ := informer.AddEventHandler(funcs{AddFunc: s.isAwaited})
	return registration.HasSynced
}
