package shapes

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type QuotaWaiter struct{}

func (QuotaWaiter) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if err := ctx.Err(); err != nil {
		return reconcile.Result{RequeueAfter: 5 * time.Minute}, err
	}
	return reconcile.Result{}, nil
}
