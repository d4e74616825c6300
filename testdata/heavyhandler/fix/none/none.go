// Package none has heavy handlers that a queue would make worse, so it has no golden.
package none

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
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

// A retry would find the mark and do nothing.
func marksFirst(ctx context.Context, informer cache.SharedInformer) {
	seen := map[string]bool{}
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		name := obj.(*corev1.Pod).Name
		if seen[name] {
			return
		}
		seen[name] = true
		utilruntime.HandleError(os.Remove(name)) // want `file I/O`
	}})
}

// A retry would stop at the Create, which the first try has done.
func createsFirst(ctx context.Context, informer cache.SharedInformer, secrets typedcore.SecretInterface) {
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: obj.(*corev1.Pod).Name}}
		if _, err := secrets.Create(ctx, secret, metav1.CreateOptions{}); err != nil { // want `writes to the API server`
			return
		}
		utilruntime.HandleError(os.Remove(secret.Name))
	}})
}

// The worker would read the map while the handler writes to it.
func rebuildsFromState(ctx context.Context, informer cache.SharedInformer) {
	files := map[string][]byte{}
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(any) {
		utilruntime.HandleError(os.WriteFile("index", files["index"], 0o600)) // want `file I/O`
	}, DeleteFunc: func(any) {
		clear(files)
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
