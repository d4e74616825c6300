// Package worker has handlers that do what their type's worker already does.
package worker

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type reaper struct {
	cs      kubernetes.Interface
	pods    corelisters.PodLister
	queue   workqueue.TypedRateLimitingInterface[string]
	handler func(context.Context, string) error
	dryRun  bool
}

func newReaper(cs kubernetes.Interface) *reaper {
	r := &reaper{cs: cs, queue: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())}
	r.handler = r.sync
	return r
}

func (r *reaper) work(ctx context.Context) bool {
	key, shutdown := r.queue.Get()
	if shutdown {
		return false
	}
	defer r.queue.Done(key)
	if err := r.handler(ctx, key); err != nil {
		r.queue.AddRateLimited(key)
	}
	return true
}

func (r *reaper) sync(ctx context.Context, key string) error {
	namespace, name, err := cache.SplitMetaNamespaceKey(key)
	if err != nil {
		return err
	}
	if err := r.unlink(ctx, namespace, name); err != nil {
		return err
	}
	pod, err := r.pods.Pods(namespace).Get(name)
	if err != nil {
		return err
	}
	if err := r.report(ctx, pod.DeepCopy()); err != nil {
		return err
	}
	if r.dryRun {
		return nil
	}
	return r.evict(ctx, namespace, name)
}

func (r *reaper) unlink(ctx context.Context, namespace, name string) error {
	return r.cs.CoreV1().Secrets(namespace).Delete(ctx, name, metav1.DeleteOptions{})
}

func (r *reaper) report(ctx context.Context, pod *corev1.Pod) error {
	_, err := r.cs.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (r *reaper) evict(ctx context.Context, namespace, name string) error {
	return r.cs.CoreV1().Pods(namespace).Delete(ctx, name, metav1.DeleteOptions{})
}

func (r *reaper) sameKey(obj any) {
	ctx := context.Background()
	key, err := cache.MetaNamespaceKeyFunc(obj)
	if err != nil {
		utilruntime.HandleError(err)
		return
	}
	// New pods are urgent.
	if err := r.sync(ctx, key); err != nil { // want `writes to the API server`
		klog.ErrorS(err, "syncing", "key", key)
	}
}

func (r *reaper) namespaceAndName(obj any) {
	if pod, ok := obj.(*corev1.Pod); ok && pod.Spec.NodeName != "" {
		utilruntime.HandleError(r.unlink(context.TODO(), pod.Namespace, pod.Name)) // want `writes to the API server`
	}
}

func (r *reaper) wholeObject(_, obj any) {
	pod := obj.(*corev1.Pod)
	_ = r.report(context.TODO(), pod.DeepCopy()) // want `writes to the API server`
}

func (r *reaper) requeuesOnFailure(obj any) {
	key, _ := cache.MetaNamespaceKeyFunc(obj)
	err := r.sync(context.TODO(), key) // want `writes to the API server`
	if err != nil {
		r.queue.AddRateLimited(key)
	}
}

func (r *reaper) eachOwner(obj any) {
	pod := obj.(*corev1.Pod)
	for _, owner := range pod.OwnerReferences {
		utilruntime.HandleError(r.sync(context.TODO(), pod.Namespace+"/"+owner.Name)) // want `writes to the API server`
	}
}

func (r *reaper) withTimeout(obj any) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	key, _ := cache.MetaNamespaceKeyFunc(obj)
	utilruntime.HandleError(r.sync(ctx, key)) // want `writes to the API server`
}

// The worker would not find a deleted pod.
func (r *reaper) deletedObject(obj any) {
	if pod, ok := obj.(*corev1.Pod); ok {
		_ = r.report(context.TODO(), pod.DeepCopy()) // want `writes to the API server`
	}
}

// The worker does not always get as far.
func (r *reaper) conditionalInWorker(obj any) {
	pod := obj.(*corev1.Pod)
	_ = r.evict(context.TODO(), pod.Namespace, pod.Name) // want `writes to the API server`
}

// The worker would unlink another name.
func (r *reaper) otherName(obj any) {
	pod := obj.(*corev1.Pod)
	_ = r.unlink(context.TODO(), pod.Namespace, pod.Spec.ServiceAccountName) // want `writes to the API server`
}

// What follows relies on the work being done.
func (r *reaper) waitsForOutcome(obj any) {
	key, _ := cache.MetaNamespaceKeyFunc(obj)
	_ = r.sync(context.TODO(), key) // want `writes to the API server`
	r.dryRun = false
}

func (r *reaper) underLock(obj any) {
	key, _ := cache.MetaNamespaceKeyFunc(obj)
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	utilruntime.HandleError(r.sync(context.TODO(), key)) // want `writes to the API server`
}

var oneAtATime sync.Mutex

func (r *reaper) handlers() []cache.ResourceEventHandlerFuncs {
	return []cache.ResourceEventHandlerFuncs{
		{AddFunc: r.sameKey, UpdateFunc: func(_, obj any) { r.sameKey(obj) }}, // want `writes to the API server`
		{AddFunc: r.namespaceAndName, UpdateFunc: r.wholeObject, DeleteFunc: r.deletedObject},
		{AddFunc: r.conditionalInWorker},
		{AddFunc: r.requeuesOnFailure},
		{AddFunc: r.eachOwner},
		{AddFunc: r.withTimeout},
		{AddFunc: r.underLock},
		{AddFunc: r.otherName},
		{AddFunc: r.waitsForOutcome},
	}
}
