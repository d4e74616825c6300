package fix

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func guardAsksTheTime(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.Status.Phase == corev1.PodPending && time.Since(pod.CreationTimestamp.Time) > time.Hour {
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		})
	}
	return nil
}

func guardComparesTimes(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	deadline := pod.CreationTimestamp.Add(time.Hour)
	if time.Now().After(deadline) {
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		})
	}
	return nil
}

func guardSharesIfWithRead(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err == nil && pod.Status.Phase == corev1.PodPending {
		pod.Status.Phase = corev1.PodFailed
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			_, err := api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
			return err
		})
	}
	return err
}

func guardFallsToReadsError(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if pod.Status.Phase == corev1.PodPending {
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			_, err := api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
			return err
		})
	}
	return err
}

func guardInReadsTestMoves(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil || pod.Status.Phase != corev1.PodPending {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func guardOnUID(ctx context.Context, c client.Client, key client.ObjectKey, uid types.UID) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.UID != uid {
		return nil
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	})
}

func guardOnUIDStays(ctx context.Context, c client.Client, key client.ObjectKey, uid types.UID) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.UID != uid {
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

func checkPending(pod *corev1.Pod) error {
	if pod.Status.Phase != corev1.PodPending {
		return errors.New("the pod has started")
	}
	return nil
}

func guardByErrorInHead(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if err := checkPending(pod); err == nil {
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		})
	}
	return nil
}

func guardByErrorTestedLater(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	started := checkPending(pod)
	pod.Status.Phase = corev1.PodFailed
	if started != nil {
		return started
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	})
}

func guardAssignsWritesError(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err = checkPending(pod); err != nil {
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

func guardWouldHideConflict(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	err := checkPending(pod)
	if err != nil {
		return err
	}
	if err := c.Create(ctx, &corev1.Event{}); err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		err := c.Status().Update(ctx, pod) // want "is sent again"
		if apierrors.IsConflict(err) {
			klog.Info("trying again")
			return err
		}
		return client.IgnoreNotFound(err)
	})
}

func checkVersion(pod *corev1.Pod, generation int64) error {
	if pod.Generation != generation {
		return apierrors.NewConflict(corev1.Resource("pods"), pod.Name, errors.New("changed"))
	}
	return nil
}

func guardsHelperMakesConflict(ctx context.Context, c client.Client, key client.ObjectKey, generation int64) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if err := checkVersion(pod, generation); err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	})
}

func guardSkipsBreak(ctx context.Context, c client.Client, keys []client.ObjectKey) error {
	for _, key := range keys {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		if pod.Status.Phase == corev1.PodPending {
			pod.Status.Phase = corev1.PodFailed
			if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
				return c.Status().Update(ctx, pod) // want "is sent again"
			}); err != nil {
				return err
			}
			break
		}
	}
	return nil
}

func guardSkipsFlag(ctx context.Context, c client.Client, key client.ObjectKey) (bool, error) {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return false, err
	}
	failed := false
	if pod.Status.Phase == corev1.PodPending {
		failed = true
		pod.Status.Phase = corev1.PodFailed
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		}); err != nil {
			return false, err
		}
	}
	return failed, nil
}

func countsItems(ctx context.Context, c client.Client, keys []client.ObjectKey) (n int, err error) {
	for _, key := range keys {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return n, err
		}
		if pod.Status.Phase != corev1.PodPending {
			continue
		}
		n++
		pod.Status.Phase = corev1.PodFailed
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		}); err != nil {
			return n, err
		}
	}
	return n, nil
}

func guardChoosesOtherWork(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.Status.Phase == corev1.PodPending {
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Status().Update(ctx, pod) // want "is sent again"
		})
	}
	return c.Delete(ctx, pod)
}

func flagInAttempt(ctx context.Context, c client.Client, key client.ObjectKey) (bool, error) {
	tried := false
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return false, err
	}
	var err error
	if pod.Status.Phase == corev1.PodPending {
		pod.Status.Phase = corev1.PodFailed
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			tried = true
			return c.Status().Update(ctx, pod) // want "is sent again"
		})
	}
	return tried, err
}

func conditionAroundResultNil(ctx context.Context, api typedcore.PodInterface, name string) (*corev1.Pod, error) {
	var updated *corev1.Pod
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if pod.Status.Phase == corev1.PodPending {
		pod.Status.Phase = corev1.PodFailed
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			updated, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
			return err
		})
	}
	return updated, err
}
