package fix

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
)

var (
	errNotReady = errors.New("not ready")
	comeBack    = ctrl.Result{Requeue: true, RequeueAfter: time.Minute}
)

func flagIsTested(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return comeBack, errNotReady // want "`RequeueAfter` is returned with an error"
}

func delayIsTested(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if req.Name == "" {
		return ctrl.Result{RequeueAfter: time.Hour}, errNotReady // want "`RequeueAfter` is returned with an error"
	}
	return ctrl.Result{RequeueAfter: time.Minute}, errNotReady // want "`RequeueAfter` is returned with an error"
}

func delayIsInTable(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Minute}, errNotReady // want "`RequeueAfter` is returned with an error"
}

func delayIsMatched(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Minute}, errNotReady // want "`RequeueAfter` is returned with an error"
}

func delayIsTestedOnlyWithoutError(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := register(); err != nil {
		return comeBack, err // want "`RequeueAfter` is returned with an error"
	}
	return comeBack, nil
}

func notFoundIsTested(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func otherNotFoundIsTested(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, register()
}

func numberIsTested(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: 30}, nil // want "`30` has no unit"
}

func requeueAfterSleepIsTested(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	time.Sleep(time.Second) // want "Reconcile sleeps"
	return ctrl.Result{Requeue: true}, nil
}
