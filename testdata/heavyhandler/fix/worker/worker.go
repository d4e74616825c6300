// Package worker has handlers that do what their type's worker already does.
package worker

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type funcs = cache.ResourceEventHandlerFuncs

// reaper's worker does nothing but sync.
type reaper struct {
	pods    typedcore.PodInterface
	queue   workqueue.TypedRateLimitingInterface[string]
	handler func(context.Context, string) error
}

func newReaper(informer cache.SharedInformer) (*reaper, error) {
	r := &reaper{queue: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())}
	r.handler = r.sync
	_, err := informer.AddEventHandler(funcs{AddFunc: r.sameKey, UpdateFunc: func(_, obj any) { r.sameKey(obj) }, DeleteFunc: r.eachOwner})
	return r, err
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
	return r.pods.Delete(ctx, key, metav1.DeleteOptions{})
}

func (r *reaper) sameKey(obj any) {
	ctx := context.Background()
	key, err := cache.MetaNamespaceKeyFunc(obj)
	if err != nil {
		utilruntime.HandleError(err)
		return
	}
	// New pods are urgent.
	if err := r.sync(ctx, key); err != nil { // want `sameKey. writes .*\(.reaper.sync → PodInterface.Delete.\)`
		klog.ErrorS(err, "Syncing", "key", key)
		r.queue.AddRateLimited(key)
	}
}

func (r *reaper) eachOwner(obj any) {
	if pod, ok := obj.(*corev1.Pod); ok {
		for _, owner := range pod.OwnerReferences {
			utilruntime.HandleError(r.sync(context.TODO(), owner.Name))
		}
	}
}
