package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/requeue/steps"
)

func keyIsSpelledOut(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key := client.ObjectKey{Namespace: req.Namespace, Name: req.Name}
	return ctrl.Result{}, c.Get(ctx, key, &corev1.Pod{}) // want "NotFound of the request's own Pod"
}

var pods typedcore.PodInterface

func readByClientset(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	_, err := pods.Get(ctx, req.Name, metav1.GetOptions{}) // want "NotFound of the request's own Pod"
	return ctrl.Result{}, err
}

func readByHelper(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if _, err := steps.Pod(ctx, c, req.NamespacedName); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func droppedByCaller(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	result, err := step(ctx, req)
	return result, client.IgnoreNotFound(err)
}

func step(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, c.Get(ctx, req.NamespacedName, &corev1.Pod{})
}

func terminal(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil {
		return ctrl.Result{}, reconcile.TerminalError(err)
	}
	return ctrl.Result{}, nil
}

func readAgain(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{}, c.Get(ctx, req.NamespacedName, &corev1.Pod{})
}

func otherName(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, c.Get(ctx, client.ObjectKey{Name: req.Namespace}, &corev1.Pod{})
}

type podReconciler struct{ client.Client }

func (r *podReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, r.Get(ctx, req.NamespacedName, &corev1.Secret{}) // a dependency of the same name
}

func (r *podReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(r)
}
