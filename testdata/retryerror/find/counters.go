package find

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func CountsAfterTheLoop(ctx context.Context, c client.Client, key client.ObjectKey) error {
	i := 0
	for ; i < 3; i++ {
		err := touch(ctx, c, key)
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) {
			return err
		}
	}
	if i == 3 {
		return errors.New("still busy")
	}
	return nil
}

func LastAttemptNeverComes(ctx context.Context, c client.Client, key client.ObjectKey, limit int) error {
	for i := 0; i < limit; i++ {
		err := touch(ctx, c, key)
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) || i >= limit {
			return err
		}
	}
	return nil // want `nil is returned when the attempts run out`
}

func LastAttemptComes(ctx context.Context, c client.Client, key client.ObjectKey, limit int) error {
	for i := 1; i <= limit; i++ {
		err := touch(ctx, c, key)
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) || i == limit {
			return err
		}
	}
	return nil
}

func CountsInTheBody(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for i := 0; i < 3; {
		err := touch(ctx, c, key)
		if err == nil {
			break
		}
		if i++; !apierrors.IsConflict(err) || i == 3 {
			return err
		}
	}
	return nil
}

type toucher struct{ slow, quick wait.Backoff }

func newToucher() *toucher { return &toucher{slow: everySecond(), quick: retry.DefaultRetry} }

func everySecond() wait.Backoff { return wait.Backoff{Duration: time.Second} }

func (t *toucher) FieldWithoutSteps(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(t.slow, func() error { return touch(ctx, c, key) }) // want `the backoff has no Steps`
}

func (t *toucher) FieldWithSteps(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(t.quick, func() error { return touch(ctx, c, key) })
}
