package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func pollWaitsFirst(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.Status.Phase != corev1.PodPending {
		return nil
	}
	pod.Status.Phase = corev1.PodFailed
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, false, func(ctx context.Context) (bool, error) {
		err := c.Status().Update(ctx, pod) // want "is sent again"
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}

func roundSkipsWrite(ctx context.Context, c client.Client, key client.ObjectKey, ready func() bool) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	pod.Status.Message += "."
	for range 5 {
		if !ready() {
			continue
		}
		if err := c.Status().Update(ctx, pod); !apierrors.IsConflict(err) { // want "is sent again"
			return err
		}
	}
	return errors.New("not ready")
}

func secondWriteMayConflict(ctx context.Context, c client.Client, key client.ObjectKey, other *corev1.Secret) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	pod.Status.Message += "."
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Status().Update(ctx, pod); err != nil { // want "is sent again"
			return err
		}
		return c.Delete(ctx, other)
	})
}

func roundsShareOneRead(ctx context.Context, c client.Client, key client.ObjectKey, notes []string) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	for i, note := range notes {
		pod.Status.Message += note
		if i%10 != 0 {
			continue
		}
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		}); err != nil {
			return err
		}
	}
	return nil
}

func changeAfterConflict(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		err := c.Status().Update(ctx, pod) // want "is sent again"
		if apierrors.IsConflict(err) {
			pod.Status.Message = "contended"
		}
		return err
	})
}

func resultKeptInSuccessBranch(ctx context.Context, api typedcore.PodInterface, name string) (*corev1.Pod, error) {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	pod.Status.Phase = corev1.PodFailed
	for range 3 {
		pod, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "empty result"
		if err == nil {
			return pod, nil
		}
	}
	return nil, err
}

func zeroRounds(ctx context.Context, c client.Client, key client.ObjectKey, tries int) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.Status.Phase != corev1.PodPending {
		return nil
	}
	pod.Status.Phase = corev1.PodFailed
	var err error
	for i := 0; i < tries; i++ {
		if err = c.Status().Update(ctx, pod); !apierrors.IsConflict(err) { // want "is sent again"
			return err
		}
	}
	return fmt.Errorf("%s: %w", pod.Name, err)
}
