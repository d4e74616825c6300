// Package example wraps the status write of a reconciler in RetryOnConflict.
// The object is the one read at the top of Reconcile, and a failed write leaves
// its resourceVersion as it was.
package example

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type Reconciler struct{ Client client.Client }

func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var dep appsv1.Deployment
	if err := r.Client.Get(ctx, req.NamespacedName, &dep); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		dep.Status.ObservedGeneration = dep.Generation
		return r.Client.Status().Update(ctx, &dep) // want `.dep. is sent again after a conflict without being re-read`
	})
	return reconcile.Result{}, err
}
