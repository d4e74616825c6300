package find

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func ConflictsAreNotCounted(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	for n := 0; n < 3; n++ { // want `this loop retries a conflict`
		if err = touch(ctx, c, key); err == nil {
			break
		}
		if apierrors.IsConflict(err) {
			n--
		}
	}
	return err
}

func ThrottlingIsNotCounted(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	for n := 0; n < 3; n++ {
		if err = touch(ctx, c, key); err == nil {
			break
		}
		if apierrors.IsTooManyRequests(err) {
			n--
		}
	}
	return err
}

func BreakLeavesOnlyTheSelect(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for { // want `this loop retries a conflict`
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
		select {
		case <-ctx.Done():
			break
		case <-time.After(time.Second):
		}
	}
}

func BreakLeavesTheLoop(ctx context.Context, c client.Client, key client.ObjectKey) error {
attempts:
	for {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
		select {
		case <-ctx.Done():
			break attempts
		case <-time.After(time.Second):
		}
	}
	return ctx.Err()
}

func ContinueSkipsOnlyAWarning(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for n := 0; ; n++ { // want `this loop retries a conflict`
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
		if n < 10 {
			continue
		}
		klog.InfoS("Still in conflict", "pod", key)
	}
}

func ContinueSkipsTheWayOut(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for n := 0; ; n++ {
		err := touch(ctx, c, key)
		if apierrors.IsConflict(err) && n < 10 {
			continue
		}
		return err
	}
}

func PausesAreUsedUp(ctx context.Context, c client.Client, key client.ObjectKey, pauses []time.Duration) error {
	err := touch(ctx, c, key)
	if !apierrors.IsConflict(err) || len(pauses) == 0 {
		return err
	}
	time.Sleep(pauses[0])
	return PausesAreUsedUp(ctx, c, key, pauses[1:])
}

func PausesAreNeverUsedUp(ctx context.Context, c client.Client, key client.ObjectKey, pauses []time.Duration) error {
	err := touch(ctx, c, key)
	if !apierrors.IsConflict(err) || len(pauses) == 0 {
		return err
	}
	time.Sleep(pauses[0])
	return PausesAreNeverUsedUp(ctx, c, key, pauses) // want `the recursive call of .PausesAreNeverUsedUp.`
}

func StartsItselfAgain(ctx context.Context, c client.Client, key client.ObjectKey) {
	if apierrors.IsConflict(touch(ctx, c, key)) {
		go StartsItselfAgain(ctx, c, key) // want `the recursive call of .StartsItselfAgain.`
	}
}

type Limiter interface{ Wait(context.Context) error }

func LimiterSeesTheContext(ctx context.Context, c client.Client, key client.ObjectKey, limiter Limiter) error {
	for {
		if err := limiter.Wait(ctx); err != nil {
			return err
		}
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func isTransient(err error) bool { return apierrors.IsConflict(err) || apierrors.IsServerTimeout(err) }

func OwnPredicate(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for { // want `this loop retries a conflict`
		if err := touch(ctx, c, key); !isTransient(err) {
			return err
		}
	}
}
