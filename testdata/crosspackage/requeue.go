package crosspackage

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/crosspackage/service"
)

type Drainer struct{}

func (Drainer) Reconcile(context.Context, reconcile.Request) (reconcile.Result, error) {
	service.Drain()
	return reconcile.Result{}, nil
}
