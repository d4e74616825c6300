package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"example.com/testdata/requeue/steps"
)

var (
	c        client.Client
	clusters []client.Client
	register func() error
	backOff  func() time.Duration
	later    func() ctrl.Result
)

func keepsPriority(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := register(); err != nil {
		return ctrl.Result{RequeueAfter: time.Minute, Priority: new(handler.LowPriority)}, err // want "`RequeueAfter` is returned with an error"
	}
	return ctrl.Result{}, nil
}

func resultInVariable(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	result := ctrl.Result{RequeueAfter: time.Minute}
	return result, errors.New("not ready") // want "`RequeueAfter` is returned with an error"
}

func resultIsAssigned(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var result ctrl.Result
	result.RequeueAfter = time.Minute
	return result, errors.New("not ready") // want "`RequeueAfter` is returned with an error"
}

func resultMayHaveMore(ctx context.Context, req ctrl.Request) (result ctrl.Result, err error) {
	result = later()
	result.RequeueAfter = time.Minute
	return result, errors.New("not ready") // want "`RequeueAfter` is returned with an error"
}

func delayHasEffect(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: backOff()}, errors.New("not ready") // want "`RequeueAfter` is returned with an error"
}

func bareReturn(ctx context.Context, req ctrl.Request) (result ctrl.Result, err error) {
	result.RequeueAfter, err = time.Minute, errors.New("not ready")
	return // want "`RequeueAfter` is returned with an error"
}

func callsStep(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return inStep()
}

func inStep() (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Minute}, errors.New("not ready") // want "`RequeueAfter` is returned with an error"
}

func callsImportedStep(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return steps.Register(register) // want "`RequeueAfter` is returned with an error"
}

func bareNumber() ctrl.Result {
	return ctrl.Result{RequeueAfter: 20 + 10} // want "has no unit"
}

func namedUnit(timeoutMinutes int64) ctrl.Result {
	return ctrl.Result{RequeueAfter: time.Duration(timeoutMinutes)} // want "has no unit"
}

func convertedUnit(timeoutMinutes int64) ctrl.Result {
	return ctrl.Result{RequeueAfter: time.Duration(timeoutMinutes * 60)} // want "has no unit"
}

func multipleOfUnit(timeoutMinutes int64) ctrl.Result {
	return ctrl.Result{RequeueAfter: time.Duration(2 * timeoutMinutes)} // want "has no unit"
}

func termOfSum(graceSeconds *int64) ctrl.Result {
	return ctrl.Result{RequeueAfter: time.Duration(*graceSeconds) + time.Second} // want "at the wrong time"
}

func betweenTimes(start time.Time) ctrl.Result {
	return ctrl.Result{RequeueAfter: time.Duration(start.Unix() + 60 - time.Now().Unix())} // want "has no unit"
}

func keptFirst(timeoutMinutes int64) ctrl.Result {
	delay := time.Duration(timeoutMinutes) // want "has no unit"
	return ctrl.Result{RequeueAfter: delay}
}

func notFound(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, register()
}

func notFoundByBareReturn(ctx context.Context, req ctrl.Request) (result ctrl.Result, err error) {
	if err = c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return
	}
	return later(), nil
}

func notFoundAfterResultIsSet(ctx context.Context, req ctrl.Request) (result ctrl.Result, err error) {
	result = later()
	if err = c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return
	}
	return
}

func notFoundInOtherNamespace(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, client.ObjectKey{Namespace: "system", Name: req.Name}, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func tell(err *error) { klog.InfoS("Reconciled", "err", *err) }

func notFoundWithDeferredHelper(ctx context.Context, req ctrl.Request) (_ ctrl.Result, err error) {
	defer tell(&err)
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func notFoundAlone(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, c.Get(ctx, req.NamespacedName, &corev1.Pod{}) // want "NotFound of the request's own Pod"
}

func notFoundWithResult(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{Requeue: true}, err
	}
	return later(), nil
}

func notFoundInHelper(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if _, err := steps.Pod(ctx, c, req.NamespacedName); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func notFoundWithDefer(ctx context.Context, req ctrl.Request) (_ ctrl.Result, err error) {
	defer func() { klog.InfoS("Reconciled", "err", err) }()
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func notFoundAsText(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, fmt.Errorf("reading: %v", err)
	}
	return ctrl.Result{}, nil
}

func sleepsBeforeRequeue(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	time.Sleep(time.Minute) // want "sleeps for 1m0s"
	return ctrl.Result{Requeue: true}, nil
}

func sleepsBeforeWork(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	time.Sleep(time.Minute) // want "sleeps for 1m0s"
	return ctrl.Result{}, register()
}

func cleansUpOnFailure(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		_ = c.Delete(ctx, &corev1.Secret{})
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

type periods struct{ misnamedSeconds, wholeSeconds int64 }

func newPeriods(d time.Duration) periods {
	return periods{misnamedSeconds: int64(d), wholeSeconds: int64(d / time.Second)}
}

func (p periods) holdsNanoseconds(context.Context, ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Duration(p.misnamedSeconds)}, nil
}

func (p periods) holdsSeconds(context.Context, ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Duration(p.wholeSeconds)}, nil // want "has no unit"
}

func notFoundByChangedRequest(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	req.Namespace = "templates"
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func notFoundAfterCreate(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	_ = c.Create(ctx, &corev1.Pod{})
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func notFoundInOneCluster(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	for _, c := range clusters {
		if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}

func notFoundOfEitherKind(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if err := c.Get(ctx, req.NamespacedName, &corev1.Pod{}); err != nil { // want "NotFound of the request's own Pod"
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, client.IgnoreNotFound(c.Get(ctx, req.NamespacedName, &corev1.Service{}))
}

func marginIsSubtracted(expiry time.Time, marginSeconds int64) ctrl.Result {
	return ctrl.Result{RequeueAfter: time.Until(expiry) - time.Duration(marginSeconds)} // want "at the wrong time"
}

func holdsScaledNumber(d time.Duration, n int64) ctrl.Result {
	waitSeconds, graceSeconds := n*int64(time.Second), d.Nanoseconds()
	return ctrl.Result{RequeueAfter: time.Duration(waitSeconds) + time.Duration(graceSeconds)}
}
