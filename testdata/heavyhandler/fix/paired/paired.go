// Package paired has queues whose workers do not name what they call, or need no key.
package paired

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type funcs = cache.ResourceEventHandlerFuncs

const everything = "all"

type controller struct {
	core          typedcore.CoreV1Interface
	evictions     workqueue.TypedInterface[*eviction]
	nodes, sweeps workqueue.TypedInterface[string]
}

type eviction struct{ namespace, name string }

func evictionOf(pod *corev1.Pod) *eviction { return &eviction{pod.Namespace, pod.Name} }

func serve[T comparable](ctx context.Context, queue workqueue.TypedInterface[T], handle func(context.Context, T) error) {
	for item, quit := queue.Get(); !quit; item, quit = queue.Get() {
		if err := handle(ctx, item); err != nil {
			klog.ErrorS(err, "Handling an item")
		}
		queue.Done(item)
	}
}

func (c *controller) run(ctx context.Context) {
	go serve(ctx, c.evictions, c.evict)
	go serve(ctx, c.evictions, c.evict)
	c.sweeps.Add(everything)
	for key, quit := c.sweeps.Get(); !quit; key, quit = c.sweeps.Get() {
		_ = c.sweep(ctx)
		c.sweeps.Done(key)
	}
}

func (c *controller) evict(ctx context.Context, e *eviction) error {
	return c.core.Pods(e.namespace).Delete(ctx, e.name, metav1.DeleteOptions{})
}

func (c *controller) sweep(ctx context.Context) error {
	return c.core.Events("").DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
}

func (c *controller) makesItem(obj any) {
	pod := obj.(*corev1.Pod)
	if err := c.evict(context.TODO(), evictionOf(pod)); err != nil { // want `makesItem. writes`
		klog.ErrorS(err, "Evicting")
	}
	c.nodes.Add(pod.Spec.NodeName)
}

func (c *controller) needsNoKey(any) {
	if err := c.sweep(context.TODO()); err != nil { // want `needsNoKey. writes`
		klog.ErrorS(err, "Sweeping")
	}
}

func (c *controller) watch(pods, nodes cache.SharedInformer) {
	_, _ = pods.AddEventHandler(funcs{AddFunc: c.makesItem})
	_, _ = nodes.AddEventHandler(funcs{DeleteFunc: c.needsNoKey})
}
