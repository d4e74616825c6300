package strict

import (
	"context"
	"errors"

	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/testdata/requeue/steps"
)

func requeueWithError(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{Requeue: true}, errors.New("not ready") // want "`Requeue` is returned with an error"
}

func pollsInHelper(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	steps.Await(func() bool { return ctx.Err() != nil }) // want "sleeps for 1s"
	return ctrl.Result{}, nil
}
