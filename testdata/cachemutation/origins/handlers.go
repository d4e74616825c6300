package origins

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type watcher struct{}

func (w *watcher) register(informer cache.SharedIndexInformer) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: w.added, UpdateFunc: w.updated, DeleteFunc: w.deleted})
}

func (w *watcher) added(obj any) {
	obj.(*corev1.Pod).ManagedFields = nil // want `\(from the add handler's argument\)`
}

// The fault is added's, and is reported there alone.
func (w *watcher) updated(_, obj any) { w.added(obj) }

func (w *watcher) deleted(obj any) {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		tombstone.Key = ""
		obj = tombstone.Obj
	}
	switch pod := obj.(type) {
	case *corev1.Pod:
		pod.Status.Phase = corev1.PodFailed // want `.pod. shares memory with an informer's cache \(from the delete handler's argument\), so the write to .Status.Phase. `
	}
}

func transform(informer cache.SharedIndexInformer) error {
	return informer.SetTransform(func(obj any) (any, error) {
		obj.(*corev1.Pod).ManagedFields = nil
		return obj, nil
	})
}

var ignoreVersion = predicate.Funcs{
	UpdateFunc: func(e event.UpdateEvent) bool {
		e.ObjectOld.SetResourceVersion("") // want `.e.ObjectOld. shares memory with an informer's cache \(from the predicate's argument\)`
		return true
	},
}

var ignoreVersionOnCopy = predicate.Funcs{
	UpdateFunc: func(e event.UpdateEvent) bool {
		e.ObjectOld = e.ObjectOld.DeepCopyObject().(client.Object)
		e.ObjectOld.SetResourceVersion("")
		return true
	},
}

func mapFunc() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []reconcile.Request {
		obj.GetLabels()["seen"] = "true" // want `from the map func's argument`
		return nil
	})
}

// prepare has a handler's signature and is none.
func prepare(obj any) { obj.(*corev1.Pod).Status = corev1.PodStatus{} }
