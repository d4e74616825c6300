// Package informer has the ways to hand client-go a callback.
package informer

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

var (
	ctx  = context.Background()
	none = metav1.DeleteOptions{}
)

type controller struct {
	cs       kubernetes.Interface
	api      typedcore.PodInterface
	pods     corelisters.PodLister
	queue    workqueue.TypedRateLimitingInterface[string]
	recorder record.EventRecorder
	onDelete func(any)
}

func (c *controller) evict(pod *corev1.Pod) {
	if err := c.cs.CoreV1().Pods(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil {
		klog.ErrorS(err, "evicting")
	}
}

func (c *controller) methodValues() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: c.added, UpdateFunc: c.updated, DeleteFunc: c.enqueue}
}

func (c *controller) added(obj any) {
	c.evict(obj.(*corev1.Pod)) // want "^add handler `controller.added` writes to the API server \\(.controller.evict → PodInterface.Delete.\\), so later events wait and a failure is never retried; enqueue a key and do the work in a worker \\(heavyhandler\\)$"
}

func (c *controller) updated(_, obj any) {
	_ = c.api.Delete(ctx, "a", none) // want "^update handler `controller.updated` writes"
}

func (c *controller) enqueue(obj any) {
	if key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(obj); err == nil {
		c.queue.Add(key)
	}
}

func (c *controller) oneFunctionInTwoRoles() cache.ResourceEventHandler {
	both := func(obj any) {
		_ = c.api.Delete(ctx, "a", none) // want `^the add handler writes`
	}
	return cache.ResourceEventHandlerFuncs{AddFunc: both, DeleteFunc: both}
}

func (c *controller) assignedField() cache.ResourceEventHandler {
	var funcs cache.ResourceEventHandlerDetailedFuncs
	funcs.AddFunc = func(obj any, _ bool) {
		_ = c.api.Delete(ctx, "a", none) // want `^the add handler writes`
	}
	return funcs
}

func (c *controller) throughField() cache.ResourceEventHandler {
	c.onDelete = func(any) {
		_ = c.api.Delete(ctx, "a", none) // want `^the delete handler writes`
	}
	return cache.ResourceEventHandlerFuncs{DeleteFunc: c.onDelete}
}

func (c *controller) evictor(namespace string) func(any) {
	return func(obj any) {
		if pod := obj.(*corev1.Pod); pod.Namespace == namespace {
			_ = c.api.Delete(ctx, "a", none) // want `^the add handler writes`
		}
	}
}

func (c *controller) returnedByCall() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: c.evictor("default")}
}

func (c *controller) liveFilter(next cache.ResourceEventHandler) cache.ResourceEventHandler {
	return cache.FilteringResourceEventHandler{
		FilterFunc: func(any) bool {
			_, err := c.cs.CoreV1().Namespaces().Get(context.TODO(), "default", metav1.GetOptions{}) // want `^the filter reads from the API server \(.NamespaceInterface.Get.\), .*; read from a cache, which needs list and watch permissions, or decide from the object, and leave the rest to the worker`
			return err == nil
		},
		Handler: next,
	}
}

func (c *controller) cachedFilter(next cache.ResourceEventHandler) cache.ResourceEventHandler {
	return cache.FilteringResourceEventHandler{
		FilterFunc: func(any) bool {
			pods, err := c.pods.Pods("default").List(labels.Everything())
			return err == nil && len(pods) > 0
		},
		Handler: next,
	}
}

func (c *controller) generatedAlias() coreinformers.PodHandlerFuncs {
	return coreinformers.PodHandlerFuncs{
		AddFunc: func(pod *corev1.Pod) {
			_ = c.api.Delete(ctx, "a", none) // want `^the add handler writes`
		},
		UpdateFunc: func(_, pod *corev1.Pod) {
			c.recorder.Event(pod, corev1.EventTypeNormal, "Seen", "seen")
			c.queue.Add(pod.Name)
		},
	}
}

type handlerType struct{ *controller }

func (h handlerType) OnAdd(any, bool)   {}
func (h handlerType) OnUpdate(_, _ any) {}
func (h handlerType) OnDelete(any) {
	_ = h.api.Delete(ctx, "a", none) // want "^delete handler `handlerType.OnDelete` writes"
}

var _ cache.ResourceEventHandler = handlerType{}

// observer has the names of a handler and not its types.
type observer struct{ *controller }

func (o observer) OnAdd(pod *corev1.Pod)       { o.evict(pod) }
func (o observer) OnUpdate(_, pod *corev1.Pod) { o.evict(pod) }
func (o observer) OnDelete(pod *corev1.Pod)    { o.evict(pod) }

// applier has the shape of a handler, but only a worker calls it.
type applier struct{ *controller }

func (a applier) OnAdd(obj any, _ bool) { a.evict(obj.(*corev1.Pod)) }
func (a applier) OnUpdate(_, obj any)   { a.evict(obj.(*corev1.Pod)) }
func (a applier) OnDelete(obj any)      { a.evict(obj.(*corev1.Pod)) }

func (a applier) work() {
	key, _ := a.queue.Get()
	defer a.queue.Done(key)
	if pod, err := a.pods.Pods("default").Get(key); err == nil {
		a.OnAdd(pod, false)
	}
}

// hooks has the fields of a handler and no informer.
type hooks struct{ AddFunc func(any) }

func (c *controller) lookalike() hooks {
	return hooks{AddFunc: func(obj any) { c.evict(obj.(*corev1.Pod)) }}
}
