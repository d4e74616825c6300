package find

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"example.com/testdata/requeue/steps"
)

var (
	c        client.Client
	register func() error

	errNotReady = errors.New("not ready")
	later       = ctrl.Result{RequeueAfter: time.Minute}
)

func delayInPackageVariable(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return later, errNotReady // want "`RequeueAfter` is returned with an error"
}

func delayFromHelper(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := register(); apierrors.IsConflict(err) {
		return steps.Later(), err // want "`RequeueAfter` is returned with an error"
	}
	return ctrl.Result{}, nil
}

func stepPassedOn(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	result, err := steps.Register(register) // want "`RequeueAfter` is returned with an error"
	if err != nil {
		return result, fmt.Errorf("registering: %w", err)
	}
	return result, nil
}

func stepToldApartByError(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	result, err := steps.Register(register)
	if err != nil {
		return ctrl.Result{}, err
	}
	return result, err
}

func stepToldApartByResult(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	result, err := steps.Register(register)
	if result.RequeueAfter > 0 {
		return result, nil
	}
	return result, err
}

func stepToldApartByKindOfError(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	result, err := steps.Register(register)
	if errors.Is(err, errNotReady) {
		return result, nil
	}
	return result, err
}

func errorDroppedByDefer(ctx context.Context, req ctrl.Request) (_ ctrl.Result, err error) {
	defer func() {
		if errors.Is(err, errNotReady) {
			err = nil
		}
	}()
	return later, errNotReady
}

func errorMayBeNil(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return later, register()
}

func errorIsFiltered(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := register(); err != nil {
		return later, client.IgnoreNotFound(err)
	}
	return ctrl.Result{}, nil
}

func priorityOrRequeueWithError(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{Requeue: true, Priority: new(handler.LowPriority)}, errNotReady
}

func stepLoggedAndPassedOn(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	_, result, err := stepWithFlag()
	if err != nil {
		fmt.Println(err)
	}
	return result, err
}

func stepWithFlag() (done bool, _ ctrl.Result, _ error) {
	return false, later, errNotReady // want "`RequeueAfter` is returned with an error"
}

func unitsInAnotherPackage() []ctrl.Result {
	return []ctrl.Result{
		steps.After(30), // want "`30` has no unit"
		steps.After(time.Minute),
		steps.AfterSeconds(30),
	}
}
