// Package ordered has handlers whose work must be done for every event, in order.
package ordered

import (
	"context"
	"net/http"
	"os"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type funcs = cache.ResourceEventHandlerFuncs

type shadow[T any] struct {
	mu    sync.Mutex
	queue workqueue.TypedInterface[string]
}

func (s *shadow[T]) typedHandlers() coreinformers.PodHandlerFuncs {
	return coreinformers.PodHandlerFuncs{AddFunc: s.creates, UpdateFunc: s.needsOldObject, DeleteFunc: s.removes}
}

func (s *shadow[T]) creates(pod *corev1.Pod) {
	utilruntime.HandleError(os.Mkdir(pod.Name, 0o700)) // want `creates. does file I/O \(.os.Mkdir.\)`
}

func (s *shadow[T]) needsOldObject(old, pod *corev1.Pod) {
	if old.Spec.NodeName == pod.Spec.NodeName {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = os.Rename(old.Spec.NodeName, pod.Spec.NodeName) // want `needsOldObject. does file I/O \(.os.Rename.\)`
}

func (s *shadow[T]) removes(gone cache.DeletedObject[*corev1.Pod]) {
	if err := os.Remove(gone.GetName()); err != nil { // want `removes. does file I/O \(.os.Remove.\)`
		klog.ErrorS(err, "Removing the directory")
		return
	}
	s.queue.Add(gone.GetName()) // the worker finds it gone
}

// notifiesFirst would send its notice again if a failed Remove were retried.
func notifiesFirst(obj any) {
	if _, err := http.Get("http://example.com"); err != nil { // want `notifiesFirst. makes an HTTP request`
		return
	}
	if err := os.Remove(obj.(*corev1.Pod).Name); err != nil { // want `notifiesFirst. does file I/O`
		klog.ErrorS(err, "Removing the directory")
	}
}

var notifier = funcs{AddFunc: notifiesFirst}

func hasDeadline(c client.Client) funcs {
	return funcs{AddFunc: func(obj any) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		_ = c.Delete(ctx, obj.(client.Object)) // want `add handler writes .*Writer.Delete`
	}}
}

func predicateWithOuterError(ctx context.Context, c client.Client) (p predicate.Predicate, err error) {
	return predicate.Funcs{DeleteFunc: func(e event.DeleteEvent) bool {
		if err = c.Delete(ctx, &corev1.Secret{}); err != nil { // want `predicate writes .*Writer.Delete`
			klog.ErrorS(err, "Cleaning up")
		}
		return true
	}}, nil
}

func contextEndsWithHandler(c client.Client) handler.EventHandler {
	return handler.Funcs{DeleteFunc: func(ctx context.Context, e event.DeleteEvent, _ workqueue.TypedRateLimitingInterface[reconcile.Request]) {
		_ = c.Delete(ctx, e.Object) // want `event handler writes .*Writer.Delete`
	}}
}

func answersAlike(c client.Client) handler.MapFunc {
	return func(_ context.Context, obj client.Object) []reconcile.Request {
		if err := c.Create(context.TODO(), &corev1.Secret{}); err != nil { // want `map func writes .*Writer.Create`
			klog.ErrorS(err, "Creating a secret")
			return nil
		}
		return []reconcile.Request{}
	}
}

// A poll that has given up is not begun again.
func hasItsOwnPatience(ctx context.Context, isReady wait.ConditionWithContextFunc) funcs {
	return funcs{AddFunc: func(obj any) {
		if err := wait.PollUntilContextTimeout(ctx, time.Second, time.Hour, true, isReady); err != nil { // want `add handler polls`
			klog.ErrorS(err, "Giving up")
		}
	}}
}

func dealsWithErrorsOtherwise() funcs {
	return funcs{
		AddFunc: func(obj any) {
			err := os.Mkdir("state", 0o700) // want `add handler does file I/O \(.os.Mkdir.\)`
			utilruntime.HandleError(err)
		},
		UpdateFunc: func(_, obj any) {
			if err := os.Chmod("state", 0o700); err == nil { // want `update handler does file I/O \(.os.Chmod.\)`
				klog.InfoS("Protected the state")
			} else {
				klog.ErrorS(err, "Protecting the state")
			}
		},
		DeleteFunc: func(obj any) {
			if err := os.Remove("state"); err != nil { // want `delete handler does file I/O \(.os.Remove.\)`
				if !os.IsNotExist(err) {
					utilruntime.HandleError(err)
				}
			}
		},
	}
}
