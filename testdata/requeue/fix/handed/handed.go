// Package handed has reconcilers that get to controller-runtime by their own package, or by an importer.
package handed

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type Built struct{ PeriodSeconds int32 }

func (b *Built) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(b)
}

func (b *Built) Reconcile(_ context.Context, req ctrl.Request) (ctrl.Result, error) {
	if req.Name == "" {
		return ctrl.Result{RequeueAfter: time.Duration(b.PeriodSeconds)}, nil // want "has no unit"
	}
	return ctrl.Result{RequeueAfter: time.Minute}, errors.New("busy") // want "`RequeueAfter` is returned with an error"
}

type Added struct{}

func Add(mgr ctrl.Manager) error { return add(mgr, newAdded()) }

func newAdded() reconcile.Reconciler { return &Added{} }

func add(mgr ctrl.Manager, r reconcile.Reconciler) error {
	_, err := controller.New("added", mgr, controller.Options{Reconciler: r})
	return err
}

func (*Added) Reconcile(context.Context, ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Minute}, errors.New("busy") // want "`RequeueAfter` is returned with an error"
}

type LeftToImporters struct{ PeriodSeconds int32 }

func (l LeftToImporters) Reconcile(_ context.Context, req ctrl.Request) (ctrl.Result, error) {
	if req.Name == "" {
		return ctrl.Result{RequeueAfter: time.Duration(l.PeriodSeconds)}, nil // want "has no unit"
	}
	return ctrl.Result{RequeueAfter: time.Minute}, errors.New("busy") // want "`RequeueAfter` is returned with an error"
}

type returned struct{}

func New() reconcile.Reconciler { return returned{} }

func (returned) Reconcile(context.Context, ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Minute}, errors.New("busy") // want "`RequeueAfter` is returned with an error"
}
