package find

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type stepError struct {
	step string
	err  error
}

func (e *stepError) Error() string { return e.step + ": " + e.err.Error() }
func (e *stepError) Unwrap() error { return e.err }

func ConflictInAnErrorThatUnwraps(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Update(ctx, pod); err != nil { // want `.pod. is sent again after a conflict`
			return &stepError{"saving", err}
		}
		return nil
	})
}

func isNoStepError(err error) bool {
	var step *stepError
	return !errors.As(err, &step)
}

func ErrorTypeEndsTheRetry(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.OnError(retry.DefaultRetry, isNoStepError, func() error {
		err := c.Update(ctx, pod)
		if apierrors.IsConflict(err) {
			return &stepError{"saving", err}
		}
		return err
	})
}

func ErrorTypeIsNotGivenToConflicts(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.OnError(retry.DefaultRetry, isNoStepError, func() error {
		return c.Update(ctx, pod) // want `.pod. is sent again after a conflict`
	})
}

var errFinal = errors.New("final")

func SentinelEndsTheRetry(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.OnError(retry.DefaultRetry, func(err error) bool { return !errors.Is(err, errFinal) }, func() error {
		err := c.Update(ctx, pod)
		if apierrors.IsConflict(err) {
			return fmt.Errorf("%w: %w", errFinal, err)
		}
		return err
	})
}

var transientReasons = map[metav1.StatusReason]bool{metav1.StatusReasonTimeout: true}

func RetriesTheReasonsInASet(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	isTransient := func(err error) bool { return transientReasons[apierrors.ReasonForError(err)] }
	return retry.OnError(retry.DefaultRetry, isTransient, func() error { return c.Update(ctx, pod) })
}

var transientTests = []func(error) bool{apierrors.IsServerTimeout, apierrors.IsInternalError}

func RetriesWhatAListOfTestsAccepts(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	isTransient := func(err error) bool {
		return slices.ContainsFunc(transientTests, func(test func(error) bool) bool { return test(err) })
	}
	return retry.OnError(retry.DefaultRetry, isTransient, func() error { return c.Update(ctx, pod) })
}

func SecondTryWithoutARead(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	err := c.Update(ctx, pod)
	if apierrors.IsConflict(err) {
		err = c.Update(ctx, pod) // want `.pod. is sent again after a conflict`
	}
	return err
}

func SecondTryAfterARead(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	pod.Finalizers = nil
	err := c.Update(ctx, pod)
	if !apierrors.IsConflict(err) {
		return err
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
		return err
	}
	pod.Finalizers = nil
	return c.Update(ctx, pod)
}

func SecondTryAsAPatch(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	base := pod.DeepCopy()
	pod.Finalizers = nil
	err := c.Update(ctx, pod)
	if apierrors.IsConflict(err) {
		err = c.Patch(ctx, pod, client.MergeFrom(base))
	}
	return err
}
