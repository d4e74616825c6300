package find

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
)

const (
	period = 30
	blink  = 500 * time.Microsecond
)

func namedNumber(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: period}, nil // want "`period` has no unit"
}

func after(delay time.Duration) ctrl.Result { return ctrl.Result{RequeueAfter: delay} }

func numberAsArgument(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return after(5 * 60), nil // want "`5 . 60` has no unit"
}

func numberOnOnePath(pod *corev1.Pod) ctrl.Result {
	delay := time.Minute
	if pod.Spec.ActiveDeadlineSeconds != nil {
		delay = time.Duration(*pod.Spec.ActiveDeadlineSeconds) // want "ActiveDeadlineSeconds.` has no unit"
	}
	return ctrl.Result{RequeueAfter: delay}
}

func scaledInPlace(failures int32) []ctrl.Result {
	first, second := time.Duration(failures), time.Duration(failures)
	first *= time.Minute
	second = second * time.Minute
	return []ctrl.Result{{RequeueAfter: first}, {RequeueAfter: second}}
}

func shortOnPurpose() []ctrl.Result {
	return []ctrl.Result{{RequeueAfter: 0}, {RequeueAfter: 1}, {RequeueAfter: blink}, {RequeueAfter: 10 * time.Nanosecond}}
}

func computedFromDuration(base time.Duration, seconds float64) []ctrl.Result {
	return []ctrl.Result{{RequeueAfter: time.Duration(float64(base) * 1.5)}, {RequeueAfter: time.Duration(seconds * float64(time.Second))}}
}

func scaledInResult(periodSeconds int32) ctrl.Result {
	result := ctrl.Result{RequeueAfter: time.Duration(periodSeconds)}
	result.RequeueAfter *= time.Second
	return result
}

func toNanos(seconds int64) int64 { return seconds * 1e9 }

func convertedToNanoseconds(periodSeconds, periodMs int64) []ctrl.Result {
	return []ctrl.Result{{RequeueAfter: time.Duration(toNanos(periodSeconds))}, {RequeueAfter: time.Duration(periodMs * 1e6)}}
}

func termsThatMayBeNanoseconds(base time.Duration, jitter int) []ctrl.Result {
	return []ctrl.Result{{RequeueAfter: base + 10}, {RequeueAfter: base + time.Duration(jitter)}}
}
