package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type getsOwn struct{ client.Client }

func (r getsOwn) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var pod corev1.Pod
	if err := r.Get(ctx, req.NamespacedName, &pod); err != nil {
		klog.Fatalf("Cannot get the pod: %v", err) // want `API server leads to .klog.Fatalf`
	}
	// The pod's secret is yet to come if it is not found.
	if err := r.Get(ctx, req.NamespacedName, &corev1.Secret{}); err != nil {
		panic(err) // want `API server leads to a panic`
	}
	return ctrl.Result{}, nil
}

type mustGetOwn struct{ client.Client }

func (r mustGetOwn) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	utilruntime.Must(r.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: req.Name}, &corev1.Pod{})) // want `API server leads to .runtime.Must`
	return ctrl.Result{}, nil
}

type hidesCause struct{ client.Client }

func (r hidesCause) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key := req.NamespacedName
	if err := r.Get(ctx, key, &corev1.Pod{}); err != nil {
		panic("no pod") // want `API server leads to a panic`
	}
	return ctrl.Result{}, nil
}

type knowsOfDeletes struct{ client.Client }

func (r knowsOfDeletes) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := r.Get(ctx, req.NamespacedName, &corev1.Pod{}); apierrors.IsNotFound(err) {
		return ctrl.Result{}, nil
	} else if err != nil {
		panic(err) // want `API server leads to a panic`
	}
	return ctrl.Result{}, nil
}
