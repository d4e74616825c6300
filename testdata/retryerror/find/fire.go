// Package find pairs each way of losing a retry's error with its correct twin.
package find

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func touch(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var pod corev1.Pod
	if err := c.Get(ctx, key, &pod); err != nil {
		return fmt.Errorf("reading: %v", err)
	}
	pod.Spec.Hostname = "a"
	return c.Update(ctx, &pod)
}

func flattening(ctx context.Context, c client.Client, key client.ObjectKey) error {
	if err := touch(ctx, c, key); err != nil {
		return fmt.Errorf("touching %s: %s", key, err) // want `.fmt.Errorf. keeps only the text of a conflict`
	}
	return nil
}

func FlattenedInACallee(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return flattening(ctx, c, key) })
}

func FlattenedButRetriedAnyway(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.OnError(retry.DefaultRetry, func(error) bool { return true }, func() error {
		if err := touch(ctx, c, key); err != nil {
			return fmt.Errorf("touching: %v", err)
		}
		return nil
	})
}

func FlattenedButMatchedByText(ctx context.Context, c client.Client, key client.ObjectKey) error {
	modified := func(err error) bool {
		return apierrors.IsConflict(err) || strings.Contains(err.Error(), "has been modified")
	}
	return retry.OnError(retry.DefaultRetry, modified, func() error {
		if err := touch(ctx, c, key); err != nil {
			return fmt.Errorf("touching: %v", err)
		}
		return nil
	})
}

func FlattenedBeforeALoopsTest(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	for range 3 {
		if err = touch(ctx, c, key); err != nil {
			err = errors.New(err.Error()) // want `.errors.New. keeps only the text of a conflict`
		}
		if !apierrors.IsConflict(err) {
			break
		}
	}
	return err
}

func Aggregated(ctx context.Context, c client.Client, keys []client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var errs []error
		for _, key := range keys {
			if err := touch(ctx, c, key); err != nil {
				errs = append(errs, err)
			}
		}
		return utilerrors.NewAggregate(errs) // want `.utilerrors.NewAggregate. keeps only the text of a conflict`
	})
}

func Joined(ctx context.Context, c client.Client, keys []client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var errs []error
		for _, key := range keys {
			errs = append(errs, touch(ctx, c, key))
		}
		return errors.Join(errs...)
	})
}

type stepError struct{ cause error }

func (e *stepError) Error() string { return e.cause.Error() }
func (e *stepError) Unwrap() error { return e.cause }

func OwnErrorType(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := touch(ctx, c, key); err != nil {
			return &stepError{err}
		}
		return nil
	})
}

func OnlyLogged(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := touch(ctx, c, key); err != nil {
			klog.ErrorS(err, "Touching")
		}
		return nil // want `the attempt ends without the error of its write`
	})
}

func OverwrittenByTheRead(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod.Spec.Hostname = "a"
		err := c.Update(ctx, pod)
		if apierrors.IsConflict(err) {
			err = c.Get(ctx, client.ObjectKeyFromObject(pod), pod)
		}
		return err // want `the attempt ends without the error of its write`
	})
}

func LeftToTheNextSync(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.OnError(retry.DefaultRetry, func(error) bool { return true }, func() error {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
		return nil
	})
}

func BestEffortBesideTheMainWrite(ctx context.Context, c client.Client, key, owner client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := touch(ctx, c, key); err != nil {
			return err
		}
		if err := touch(ctx, c, owner); err != nil {
			klog.ErrorS(err, "Touching the owner")
		}
		return nil
	})
}

func PollThatNeverGoesOn(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return wait.ExponentialBackoff(retry.DefaultBackoff, func() (bool, error) {
		if err := touch(ctx, c, key); err != nil {
			return false, err // want `the condition returns the conflict of its write`
		}
		return true, nil
	})
}

func PollThatWaitsForTheObject(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return wait.ExponentialBackoff(retry.DefaultBackoff, func() (bool, error) {
		err := touch(ctx, c, key)
		if apierrors.IsNotFound(err) {
			return false, nil
		}
		return err == nil, err
	})
}

func PollThatStopsOnConflictOnly(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return wait.ExponentialBackoff(retry.DefaultBackoff, func() (bool, error) {
		err := touch(ctx, c, key)
		if apierrors.IsConflict(err) {
			return false, err
		}
		return err == nil, nil
	})
}

type outcome struct {
	key client.ObjectKey
	err error
}

func touchAll(ctx context.Context, c client.Client, keys []client.ObjectKey, earlier []outcome) []outcome {
	for i, key := range keys {
		earlier[i] = touchOne(ctx, c, key)
	}
	return earlier
}

func touchOne(ctx context.Context, c client.Client, key client.ObjectKey) outcome {
	o := outcome{key: key}
	o.err = touch(ctx, c, key)
	return o
}

func LooksThroughItsResults(ctx context.Context, c client.Client, keys []client.ObjectKey) error {
	results := make([]outcome, len(keys))
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		results = touchAll(ctx, c, keys, results)
		for _, result := range results {
			if apierrors.IsConflict(result.err) {
				return result.err
			}
		}
		return nil
	})
}

func OnlyCollectsItsResults(ctx context.Context, c client.Client, keys []client.ObjectKey) ([]outcome, error) {
	results := make([]outcome, len(keys))
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		results = touchAll(ctx, c, keys, results)
		return nil // want `the attempt ends without the error of its write`
	})
	return results, err
}
