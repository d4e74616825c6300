// Package roots has each kind of long-running function.
package roots

import (
	"context"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"example.com/testdata/callback/wiring"
)

type operator struct {
	queue workqueue.TypedInterface[string]
}

func (operator) Reconcile(context.Context, ctrl.Request) (ctrl.Result, error) { // want `Reconcile, recovered true`
	return ctrl.Result{}, nil
}

func (operator) Handle(context.Context, admission.Request) admission.Response { // want `webhook, recovered true`
	return admission.Allowed("")
}

func (operator) Default(context.Context, *corev1.Pod) error { return nil } // want `webhook, recovered true`

func (operator) ServeHTTP(http.ResponseWriter, *http.Request) {} // want `HTTP handler, recovered true`

func (o operator) takesThroughHelper() { // want `queue worker`
	key, _ := wiring.Next(o.queue)
	println(key)
}

func (o operator) enqueues() { o.queue.Add("key") }

func watches(w watch.Interface) { // want `watch loop, recovered false`
	for range w.ResultChan() {
	}
}

func waitsForOneEvent(w watch.Interface) { <-w.ResultChan() }

func start(ctx context.Context, mgr ctrl.Manager) error {
	go wait.UntilWithContext(ctx, func(context.Context) {}, time.Second)             // want `periodic function`
	wiring.NewWorker(wiring.Options{Sync: func(string) {}})                          // want `queue worker`
	return mgr.Add(manager.RunnableFunc(func(context.Context) error { return nil })) // want `manager runnable`
}
