package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var ErrTaken = errors.New("taken")

func sentinelIsLost(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Spec.Hostname = "web"
		if err := c.Update(ctx, pod); err != nil {
			return fmt.Errorf("%w: %v", ErrTaken, err) // want "keeps only the text"
		}
		return nil
	})
}

func savedByTwoRetries(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	if err := c.Update(ctx, pod); err != nil {
		return fmt.Errorf("saving: %v", err) // want "keeps only the text"
	}
	return nil
}

func firstRetry(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Spec.Hostname = "web"
		return savedByTwoRetries(ctx, c, pod)
	})
}

func secondRetryCounts(ctx context.Context, c client.Client, key client.ObjectKey, sent *int) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		*sent++
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Spec.Hostname = "web"
		return savedByTwoRetries(ctx, c, pod)
	})
}

func pollTellsOfRival(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return false, err
		}
		pod.Spec.Hostname = "web"
		err := c.Update(ctx, pod)
		if apierrors.IsConflict(err) {
			return false, err // want "conflict"
		}
		return err == nil, err
	})
}

func yieldsToRival(ctx context.Context, c client.Client, key client.ObjectKey) error {
	if err := pollTellsOfRival(ctx, c, key); !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

func createdBefore(ctx context.Context, c client.Client, key client.ObjectKey, backup *corev1.Pod) error {
	if err := c.Create(ctx, backup); err != nil {
		return err
	}
	retry.RetryOnConflict(retry.DefaultRetry, func() error { // want "result"
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Spec.Hostname = "web"
		return c.Update(ctx, pod)
	})
	return nil
}

func tokenIsLost(ctx context.Context, c client.Client, key client.ObjectKey, token string) (string, error) {
	retry.RetryOnConflict(retry.DefaultRetry, func() error { // want "result"
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Spec.Hostname = "web"
		return c.Update(ctx, pod)
	})
	return token, nil
}

func versionIsPinned(ctx context.Context, c client.Client, key client.ObjectKey, version string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Spec.Hostname = "web"
		pod.ResourceVersion = version
		if err := c.Update(ctx, pod); err != nil {
			return fmt.Errorf("swapping: %v", err) // want "keeps only the text"
		}
		return nil
	})
}
