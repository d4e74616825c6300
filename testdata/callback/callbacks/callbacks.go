// Package callbacks has each kind of callback, with and without tombstones.
package callbacks

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/callback/wiring"
)

func kinds(ctx context.Context, informer cache.SharedIndexInformer, indexer client.FieldIndexer) {
	_ = cache.ResourceEventHandlerDetailedFuncs{
		AddFunc:    func(any, bool) {}, // want `add handler \[{0 }\]\.`
		UpdateFunc: func(_, _ any) {},  // want `update handler \[{0 } {1 }\]\.`
		DeleteFunc: func(any) {},       // want `delete handler \[{0 }\] tombstone`
	}
	_ = cache.TypedResourceEventHandlerFuncs[*corev1.Pod]{
		DeleteFunc: func(cache.DeletedObject[*corev1.Pod]) {}, // want `delete handler \[{0 OptionalObj}\]\.`
	}
	_ = predicate.Funcs{
		UpdateFunc: func(event.UpdateEvent) bool { return true }, // want `predicate \[{0 ObjectOld} {0 ObjectNew}\]\.`
	}
	handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return nil }) // want `map func \[{1 }\]\.`

	_ = informer.SetTransform(func(obj any) (any, error) { return obj, nil })                         // want `transform`
	_ = informer.AddIndexers(cache.Indexers{"node": func(any) ([]string, error) { return nil, nil }}) // want `index func`
	_ = indexer.IndexField(ctx, &corev1.Pod{}, "node", func(client.Object) []string { return nil })   // want `index func`
}

func isPod(obj any) bool { // want `filter \[{0 }\] tombstone`
	_, ok := obj.(*corev1.Pod)
	return ok
}

func isNamed(obj any) bool { // want `filter`
	accessor, err := meta.Accessor(obj)
	return err == nil && accessor.GetName() != ""
}

func isNamedPod(obj any) bool { return isPod(obj) && isNamed(obj) } // want `filter`

func isPodOrTombstone(obj any) bool { // want `filter`
	switch obj.(type) {
	case *corev1.Pod, cache.DeletedFinalStateUnknown:
		return true
	}
	return false
}

func skipsFinishedPods(obj any) bool { // want `filter`
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return true
	}
	return pod.Status.Phase != corev1.PodSucceeded
}

type podHandler struct{}

func (podHandler) OnAdd(any, bool)   {} // want `add handler`
func (podHandler) OnUpdate(_, _ any) {} // want `update handler`
func (podHandler) OnDelete(any)      {} // want `delete handler \[{0 }\]\.`

func filtered() []cache.FilteringResourceEventHandler {
	held := &cache.ResourceEventHandlerFuncs{}
	held.DeleteFunc = func(any) {} // want `delete handler \[{0 }\]\.`
	return []cache.FilteringResourceEventHandler{
		{FilterFunc: isPod, Handler: cache.ResourceEventHandlerFuncs{DeleteFunc: func(any) {}}}, // want `delete handler \[{0 }\]\.`
		{FilterFunc: isNamed, Handler: held},
		{FilterFunc: isPod, Handler: podHandler{}},
		{FilterFunc: isNamedPod, Handler: wiring.OnDelete(func(any) {})},        // want `delete handler \[{0 }\]\.`
		{FilterFunc: isPodOrTombstone, Handler: wiring.OnDelete(func(any) {})},  // want `tombstone`
		{FilterFunc: skipsFinishedPods, Handler: wiring.OnDelete(func(any) {})}, // want `tombstone`
	}
}

func onCopy(changed func(*corev1.Pod)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { changed(obj.(*corev1.Pod).DeepCopy()) }} // want `add handler`
}

func timed(next func(any)) func(any) {
	return func(obj any) { next(obj) } // want `add handler`
}

func constructors() {
	wiring.Filtered(isPod, func(any) {})            // want `delete handler \[{0 }\]\.`
	wiring.Filtered(isPodOrTombstone, func(any) {}) // want `tombstone`
	wiring.OnDelete(wiring.Logged(func(any) {}))    // want `tombstone` `tombstone`
	wiring.OnDelete(wiring.Unwrapped(func(any) {})) // want `tombstone` `delete handler \[{0 }\]\.`
	onCopy(func(*corev1.Pod) {})                    // want `add handler \[\]\.`

	_ = cache.ResourceEventHandlerFuncs{AddFunc: timed(func(any) {})} // want `add handler`
	timed(func(any) {})(nil)
}
