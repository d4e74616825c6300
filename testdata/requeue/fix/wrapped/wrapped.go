// Package wrapped has results that other code works on.
package wrapped

import (
	"context"
	"errors"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type Busy struct{}

func (Busy) Reconcile(context.Context, ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Minute}, errors.New("busy") // want "`RequeueAfter` is returned with an error"
}

func New(wrap func(reconcile.Reconciler) reconcile.Reconciler) reconcile.Reconciler {
	return wrap(Busy{})
}

func step(periodSeconds int64) ctrl.Result {
	return ctrl.Result{RequeueAfter: time.Duration(periodSeconds)} // want "has no unit"
}

func scaled(periodSeconds int64) ctrl.Result {
	result := step(periodSeconds)
	result.RequeueAfter *= time.Second
	return result
}
