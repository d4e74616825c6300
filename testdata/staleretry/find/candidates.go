package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TakesTheNextOffTheList(ctx context.Context, c client.Client, pods []*corev1.Pod) error {
	for len(pods) > 0 {
		pod := pods[0]
		pods = pods[1:]
		if err := c.Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
	}
	return context.Canceled
}

func CountsBeforeItWrites(ctx context.Context, c client.Client, pods []*corev1.Pod) error {
	for i := 0; i < len(pods); {
		pod := pods[i]
		i++
		if err := c.Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
	}
	return context.Canceled
}

func RecursesOnTheRest(ctx context.Context, c client.Client, pods []*corev1.Pod) error {
	if len(pods) == 0 {
		return context.Canceled
	}
	err := c.Update(ctx, pods[0])
	if apierrors.IsConflict(err) {
		return RecursesOnTheRest(ctx, c, pods[1:])
	}
	return err
}

func SkipsTheFirstEachTime(ctx context.Context, c client.Client, pods []*corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		rest := pods[1:]
		return c.Update(ctx, rest[0]) // want `is sent again after a conflict without being re-read`
	})
}
