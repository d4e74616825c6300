package find

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/testdata/requeue/steps"
)

var isReady wait.ConditionWithContextFunc

func sleepsInHelper(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	steps.Drain() // want `sleeps for 1m0s ..steps.Drain → time.Sleep`
	return ctrl.Result{}, nil
}

func waitsForTimer(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	select {
	case <-time.After(time.Minute): // want "sleeps for 1m0s"
	case <-ctx.Done():
	}
	return ctrl.Result{}, nil
}

func pollsLong(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, wait.PollUntilContextTimeout(ctx, time.Second, time.Hour, true, isReady) // want "polls for up to 1h0m0s"
}

func pollsForEver(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, wait.PollUntilContextCancel(ctx, time.Second, true, isReady) // want "polls with no time limit"
}

func pollsWithinShortContext(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return ctrl.Result{}, wait.PollUntilContextCancel(ctx, time.Millisecond, true, isReady)
}

func waitsBriefly(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	time.Sleep(10 * time.Millisecond)
	return ctrl.Result{}, wait.PollUntilContextTimeout(ctx, time.Millisecond, 2*time.Second, true, isReady)
}

func sleepsInGoroutine(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	go steps.Drain()
	return ctrl.Result{}, nil
}

func pollsInHelper(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	steps.Await(func() bool { return register() == nil })
	return ctrl.Result{}, nil
}
