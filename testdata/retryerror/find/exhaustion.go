package find

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func BreaksToSharedCode(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for range 3 {
		if touch(ctx, c, key) == nil {
			break
		}
	}
	klog.InfoS("Touched")
	return nil // want `nil is returned when the attempts run out`
}

func SaysThatItGaveUp(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for range 3 {
		if touch(ctx, c, key) == nil {
			return nil
		}
	}
	klog.InfoS("Leaving it to the next sync")
	return nil
}

func ReturnsOnTheLastAttempt(ctx context.Context, c client.Client, key client.ObjectKey) error {
	const tries = 3
	for n := 0; n < tries; n++ {
		err := touch(ctx, c, key)
		if err == nil {
			break
		}
		if n == tries-1 {
			return err
		}
	}
	return nil
}

func KeepsAFlag(ctx context.Context, c client.Client, key client.ObjectKey) error {
	done := false
	for n := 0; n < 3 && !done; n++ {
		done = touch(ctx, c, key) == nil
	}
	if !done {
		return errors.New("gave up")
	}
	return nil
}

func AsksForARequeue(ctx context.Context, c client.Client, key client.ObjectKey) (reconcile.Result, error) {
	for range 3 {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: time.Second}, nil
}

func ErrorOverwrittenByTheRead(ctx context.Context, c client.Client, pod *corev1.Pod) (err error) {
	for range 3 {
		pod.Spec.Hostname = "a"
		if err = c.Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
		if err = c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
	}
	return err // want `nil is returned when the attempts run out`
}

func DeadlinePassesQuietly(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for end := time.Now().Add(time.Minute); time.Now().Before(end); {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil // want `nil is returned when the attempts run out`
}

func ShutsDownQuietly(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for ctx.Err() == nil {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil
}

func ResultOverwritten(ctx context.Context, c client.Client, key client.ObjectKey) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) })
	err = c.Get(ctx, key, &corev1.Pod{})
	return err // want `nil is returned when the attempts run out`
}

func ResultCheckedAndLogged(ctx context.Context, c client.Client, key client.ObjectKey) error {
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) }); err != nil {
		klog.ErrorS(err, "Touching")
	}
	return nil
}

func ResultDroppedButErrorKept(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	_ = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		err = touch(ctx, c, key)
		return err
	})
	return err
}

func ResultBlanked(ctx context.Context, c client.Client, key client.ObjectKey) error {
	_ = retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) }) // want `the result of .retry.RetryOnConflict. is dropped`
	return nil
}

func BestEffort(ctx context.Context, c client.Client, key client.ObjectKey) {
	_ = retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) })
}

func persist(attempt func() error) error { return retry.RetryOnConflict(retry.DefaultBackoff, attempt) }

func WrappersResultDropped(ctx context.Context, c client.Client, key client.ObjectKey) {
	persist(func() error { return touch(ctx, c, key) }) // want `the result of .persist. is dropped`
}

func BudgetEndsQuietly(ctx context.Context, c client.Client, key client.ObjectKey, left int) error {
	if left == 0 {
		return nil // want `nil is returned when the attempts run out`
	}
	if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
		return err
	}
	return BudgetEndsQuietly(ctx, c, key, left-1)
}

func DropsTheResultAndResyncs(ctx context.Context, c client.Client, key client.ObjectKey) (reconcile.Result, error) {
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) }) // want `the result of .retry.RetryOnConflict. is dropped`
	return reconcile.Result{RequeueAfter: time.Hour}, nil
}

func GoesOnToTheNextItem(ctx context.Context, c client.Client, keys []client.ObjectKey) error {
	for _, key := range keys {
		for range 3 {
			if err := touch(ctx, c, key); err == nil {
				break
			} else if !apierrors.IsConflict(err) {
				return err
			}
		}
	}
	return nil // want `nil is returned when the attempts run out`
}

func CollectsEachItemsError(ctx context.Context, c client.Client, keys []client.ObjectKey) error {
	var failures []error
	for _, key := range keys {
		var err error
		for range 3 {
			if err = touch(ctx, c, key); !apierrors.IsConflict(err) {
				break
			}
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func LogsEachItemThatFailed(ctx context.Context, c client.Client, keys []client.ObjectKey) error {
	for _, key := range keys {
		done := false
		for n := 0; n < 3 && !done; n++ {
			done = touch(ctx, c, key) == nil
		}
		if !done {
			klog.InfoS("Leaving it to the next sync", "pod", key)
		}
	}
	return nil
}
