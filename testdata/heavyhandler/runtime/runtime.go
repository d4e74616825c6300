// Package runtime has controller-runtime's callbacks, and its cached and live reads.
package runtime

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

type reconciler struct {
	client.Client
	live   client.Reader
	direct client.Client
	either client.Reader
}

func newReconciler(mgr ctrl.Manager, cached bool) (*reconciler, error) {
	direct, err := client.New(mgr.GetConfig(), client.Options{})
	r := &reconciler{Client: mgr.GetClient(), live: mgr.GetAPIReader(), direct: direct, either: mgr.GetAPIReader()}
	if cached {
		r.either = mgr.GetCache()
	}
	return r, err
}

func (r *reconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, r.Create(ctx, &corev1.Secret{})
}

func (r *reconciler) mapFuncWrites() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []reconcile.Request {
		_ = r.Status().Update(ctx, obj) // want `^the map func writes to the API server .*; return the requests and do the work in Reconcile`
		return nil
	})
}

func (r *reconciler) mapFuncByResultType() handler.MapFunc {
	return func(ctx context.Context, obj client.Object) []reconcile.Request {
		_, _ = controllerutil.CreateOrUpdate(ctx, r.Client, obj, nil) // want `map func writes .*controllerutil.CreateOrUpdate`
		return nil
	}
}

func (r *reconciler) mapFuncCallsAlias() handler.MapFunc {
	return func(ctx context.Context, obj client.Object) []reconcile.Request {
		_, _ = ctrl.CreateOrUpdate(ctx, r.Client, obj, nil) // want `map func writes .*CreateOrUpdate`
		return nil
	}
}

func (r *reconciler) mapFuncReadsCache() handler.MapFunc {
	return func(ctx context.Context, _ client.Object) []reconcile.Request {
		_ = r.List(ctx, &corev1.PodList{})
		_ = r.either.List(ctx, &corev1.PodList{})
		_ = exists(ctx, r.Client)
		return nil
	}
}

func (r *reconciler) mapFuncReadsUnstructured() handler.MapFunc {
	return func(ctx context.Context, _ client.Object) []reconcile.Request {
		_ = r.List(ctx, &unstructured.UnstructuredList{}) // want `map func reads from the API server \(.Reader.List.\)`
		return nil
	}
}

func exists(ctx context.Context, reader client.Reader) bool {
	return reader.Get(ctx, client.ObjectKey{Name: "default"}, &corev1.Namespace{}) == nil
}

func (r *reconciler) predicates(mgr ctrl.Manager) []predicate.Predicate {
	return []predicate.Predicate{
		predicate.NewPredicateFuncs(func(client.Object) bool {
			return exists(context.TODO(), r.live) // want `predicate reads from the API server \(.exists → Reader.Get.\)`
		}),
		predicate.Funcs{
			CreateFunc: func(event.CreateEvent) bool {
				return r.direct.List(context.TODO(), &corev1.PodList{}) == nil // want `predicate reads from the API server \(.Reader.List.\)`
			},
			DeleteFunc: func(event.DeleteEvent) bool {
				return mgr.GetAPIReader().List(context.TODO(), &corev1.PodList{}) == nil // want `predicate reads from the API server \(.Reader.List.\)`
			},
			UpdateFunc: func(event.UpdateEvent) bool { return exists(context.TODO(), mgr.GetClient()) },
		},
	}
}

type predicateType struct {
	predicate.Funcs
	r *reconciler
}

func (p predicateType) Update(e event.UpdateEvent) bool {
	return p.r.Delete(context.TODO(), e.ObjectNew) == nil // want "^predicate `predicateType.Update` writes"
}

type handlerType struct {
	handler.Funcs
	r *reconciler
}

func (h handlerType) Create(ctx context.Context, e event.CreateEvent, _ queue) {
	_ = h.r.Delete(ctx, e.Object) // want "^event handler `handlerType.Create` writes .*; enqueue a request and do the work in Reconcile"
}

func (h handlerType) Delete(_ context.Context, e event.DeleteEvent, q queue) {
	q.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(e.Object)})
}

func (r *reconciler) typedFuncs() handler.TypedEventHandler[*corev1.Pod, reconcile.Request] {
	return handler.TypedFuncs[*corev1.Pod, reconcile.Request]{
		GenericFunc: func(ctx context.Context, e event.TypedGenericEvent[*corev1.Pod], _ queue) {
			_ = r.Update(ctx, e.Object) // want `^the event handler writes .*Writer.Update`
		},
	}
}
