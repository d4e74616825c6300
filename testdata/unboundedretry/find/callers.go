package find

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func untilCancelled(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		return touch(ctx, c, key) == nil, nil
	})
}

func PassesItsContextOn(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return untilCancelled(ctx, c, key)
}

func GivesAContextThatNeverEnds(c client.Client, key client.ObjectKey) error {
	return PassesItsContextOn(context.Background(), c, key) // want `.PassesItsContextOn. retries a conflict .* give it a context that ends`
}

func SchedulesItselfAgain(ctx context.Context, c client.Client, key client.ObjectKey) {
	if apierrors.IsConflict(touch(ctx, c, key)) {
		time.AfterFunc(time.Second, func() {
			SchedulesItselfAgain(ctx, c, key) // want `the recursive call of .SchedulesItselfAgain.`
		})
	}
}

func SchedulesItselfAFewTimes(ctx context.Context, c client.Client, key client.ObjectKey, left int) {
	if apierrors.IsConflict(touch(ctx, c, key)) && left > 0 {
		time.AfterFunc(time.Second, func() { SchedulesItselfAFewTimes(ctx, c, key, left-1) })
	}
}
