package fix

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func exhaustedInClosure(ctx context.Context, c client.Client, key client.ObjectKey) error {
	tries := 0
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodFailed
		err := c.Status().Update(ctx, pod)
		if tries++; tries == 2 {
			return nil // want "attempts run out"
		}
		return err
	})
}

func exhaustedGuardReturnsNil(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var err error
	for i := 0; i < 5; i++ {
		pod := &corev1.Pod{}
		err := c.Get(ctx, key, pod)
		if apierrors.IsNotFound(err) {
			break
		}
		if err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodFailed
		err = c.Status().Update(ctx, pod)
		if !apierrors.IsConflict(err) {
			return err
		}
	}
	return err // want "attempts run out"
}

func droppedBeforeTest(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var err error
	retry.RetryOnConflict(retry.DefaultRetry, func() error { // want "the result of"
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodFailed
		return c.Status().Update(ctx, pod)
	})
	if err != nil {
		return fmt.Errorf("failing: %w", err)
	}
	return nil
}

func flatOptimisticGuard(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.Status.Phase != corev1.PodPending {
		return nil
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod.Status.Phase = corev1.PodFailed
		if err := c.Status().Update(ctx, pod); err != nil {
			if getErr := c.Get(ctx, key, pod); getErr != nil {
				return getErr
			}
			return fmt.Errorf("x: %v", err) // want "only the text"
		}
		return nil
	})
}

func flatSetsFlag(ctx context.Context, c client.Client, key client.ObjectKey) (changed bool, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		if pod.Status.Phase != corev1.PodPending {
			return nil
		}
		changed = true
		pod.Status.Phase = corev1.PodFailed
		if err := c.Status().Update(ctx, pod); err != nil {
			return fmt.Errorf("x: %v", err) // want "only the text"
		}
		return nil
	})
	return changed, err
}

func ageInAttempt(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		if time.Since(pod.CreationTimestamp.Time) < time.Hour {
			return nil
		}
		pod.Status.Phase = corev1.PodFailed
		return c.Status().Update(ctx, pod)
	})
}
