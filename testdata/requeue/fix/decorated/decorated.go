// Package decorated has a reconciler that looks at the results of another.
package decorated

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

type Quiet struct{ Inner reconcile.Reconciler }

func (q Quiet) Reconcile(ctx context.Context, req ctrl.Request) (result ctrl.Result, err error) {
	defer func() {
		if result.RequeueAfter > 0 {
			err = nil
		}
	}()
	return q.Inner.Reconcile(ctx, req)
}
