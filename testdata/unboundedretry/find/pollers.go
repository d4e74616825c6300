package find

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func condition(c client.Client, key client.ObjectKey) wait.ConditionFunc {
	return func() (bool, error) { return touch(context.TODO(), c, key) == nil, nil }
}

func Infinite(c client.Client, key client.ObjectKey) error {
	return wait.PollImmediateInfinite(time.Second, condition(c, key)) // want `.wait.PollImmediateInfinite. retries a conflict`
}

func TimeoutOfZero(c client.Client, key client.ObjectKey) error {
	return wait.Poll(time.Second, 0, condition(c, key)) // want `.wait.Poll. retries a conflict`
}

func Timeout(c client.Client, key client.ObjectKey, timeout time.Duration) error {
	return wait.Poll(time.Second, timeout, condition(c, key))
}

func NeverStopped(c client.Client, key client.ObjectKey) error {
	return wait.PollUntil(time.Second, condition(c, key), wait.NeverStop) // want `.wait.PollUntil. retries a conflict`
}

func Stopped(c client.Client, key client.ObjectKey, stop <-chan struct{}) error {
	return wait.PollUntil(time.Second, condition(c, key), stop)
}

func Cancelled(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		return touch(ctx, c, key) == nil, nil
	})
}

func ConditionCounts(c client.Client, key client.ObjectKey) error {
	tries := 0
	return wait.PollInfinite(time.Second, func() (bool, error) {
		err := touch(context.TODO(), c, key)
		if tries++; apierrors.IsConflict(err) && tries < 5 {
			return false, nil
		}
		return true, err
	})
}
