// Package none has heavy handlers that a queue would make worse, so it has no golden.
package none

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
)

type funcs = cache.ResourceEventHandlerFuncs

func noLifetime(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		utilruntime.HandleError(os.Remove(obj.(*corev1.Pod).Name)) // want `file I/O`
	}})
}

func needsOldObject(ctx context.Context, informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(funcs{UpdateFunc: func(oldObj, newObj any) {
		before, after := oldObj.(*corev1.Pod), newObj.(*corev1.Pod)
		utilruntime.HandleError(os.Rename(before.Spec.NodeName, after.Spec.NodeName)) // want `file I/O`
	}})
}

func Remove(name string) { utilruntime.HandleError(os.Remove(name)) }

func helperHidesError(ctx context.Context, informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		Remove(obj.(*corev1.Pod).Name) // want `file I/O`
	}})
}

func acceptsSomeErrors(ctx context.Context, informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		if err := os.Remove(obj.(*corev1.Pod).Name); err != nil { // want `file I/O`
			if !os.IsNotExist(err) {
				utilruntime.HandleError(err)
			}
		}
	}})
}

func sharesStateWithDelete(ctx context.Context, informer cache.SharedInformer) {
	cleaned := map[any]bool{}
	_, _ = informer.AddEventHandler(funcs{
		AddFunc: func(obj any) {
			utilruntime.HandleError(os.Remove(obj.(*corev1.Pod).Name)) // want `file I/O`
			cleaned[obj] = true
		},
		DeleteFunc: func(obj any) { delete(cleaned, obj) },
	})
}

func filterCannotBeAskedAgain(ctx context.Context, informer cache.SharedInformer, filter func(any) bool) {
	_, _ = informer.AddEventHandler(cache.FilteringResourceEventHandler{FilterFunc: filter, Handler: funcs{AddFunc: func(obj any) {
		utilruntime.HandleError(os.Remove(obj.(*corev1.Pod).Name)) // want `file I/O`
	}}})
}

type reconciler struct{ informer cache.SharedInformer }

// The context ends with the call, and the handler does not.
func (r reconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	_, err := r.informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		utilruntime.HandleError(os.Remove(obj.(*corev1.Pod).Name)) // want `file I/O`
	}})
	return ctrl.Result{}, err
}

// twice gives one handler to two informers, whose keys may be equal.
type twice struct{}

func (t *twice) Run(ctx context.Context, here, there cache.SharedInformer) {
	_, _ = here.AddEventHandler(funcs{AddFunc: t.added})
	_, _ = there.AddEventHandler(funcs{AddFunc: t.added})
}

func (t *twice) added(obj any) {
	utilruntime.HandleError(os.Remove(obj.(*corev1.Pod).Name)) // want `file I/O`
}

// local's handler needs a constant that a method could not see.
type local struct{ dir string }

func newLocal(informer cache.SharedInformer) *local {
	const suffix = ".lock"
	l := &local{}
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		utilruntime.HandleError(os.Remove(l.dir + obj.(*corev1.Pod).Name + suffix)) // want `file I/O`
	}})
	return l
}

func (l *local) Run(ctx context.Context) { <-ctx.Done() }

func ignoresObject(ctx context.Context, informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(_ any) {
		utilruntime.HandleError(os.Remove("cache")) // want `file I/O`
	}})
}

// A terminating pod may be gone from the store when the worker looks.
func servesTerminating(ctx context.Context, informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(funcs{UpdateFunc: func(_, obj any) {
		if pod := obj.(*corev1.Pod); pod.DeletionTimestamp != nil {
			utilruntime.HandleError(os.Remove(pod.Name)) // want `file I/O`
		}
	}})
}
