package fix

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file has no golden: a new read would get past a guard, or lose a change, in each of these.

func guardInEarlierCase(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil:
		return err
	case pod.Status.Phase != corev1.PodPending:
		return nil
	default:
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			_, err := api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
			return err
		})
	}
}

func guardInCaseBelowDefault(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	switch {
	default:
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		})
	case pod.Status.Phase != corev1.PodPending:
		return nil
	}
}

func changeFallsThrough(ctx context.Context, c client.Client, key client.ObjectKey, evicted bool) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	switch {
	case evicted:
		pod.Status.Reason = "Evicted"
		fallthrough
	default:
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		})
	}
}

func guardJumpsToRetry(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.Status.Phase == corev1.PodPending {
		goto fail
	}
	return nil
fail:
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	})
}

func guardInReadsTestStays(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil || pod.Status.Phase != corev1.PodPending {
		return err
	}
	if _, err := api.List(ctx, metav1.ListOptions{}); err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func guardInReadsElse(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	} else if pod.Status.Phase != corev1.PodPending {
		return nil
	}
	if err := c.Create(ctx, &corev1.Event{}); err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	})
}

func guardInRetrysOwnIf(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	if pod.Spec.NodeName != "" {
		return nil
	} else if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	}); err != nil {
		return err
	}
	return nil
}

func guardAfterClosure(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	save := func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	}
	if pod.Spec.NodeName != "" {
		return nil
	}
	return retry.RetryOnConflict(retry.DefaultRetry, save)
}

func guardInLoopCondition(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	for i := 0; i < 3 && pod.Status.Phase == corev1.PodPending; i++ {
		pod.Status.Message = "slow"
		if err := c.Status().Update(ctx, pod); !apierrors.IsConflict(err) { // want "is sent again"
			return err
		}
	}
	return errors.New("gave up")
}
