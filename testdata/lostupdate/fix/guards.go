package fix

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func checkPending(pod *corev1.Pod) error {
	if pod.Status.Phase != corev1.PodPending {
		return errors.New("the pod has started")
	}
	return nil
}

func getPending(ctx context.Context, api typedcore.PodInterface, name string) (*corev1.Pod, error) {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return pod, checkPending(pod)
}

func lostGuardInReadsHelper(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := getPending(ctx, api, name)
	if err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		pod.ResourceVersion = live.ResourceVersion
		_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	})
}

func lostGuardInEarlierCase(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil:
		return err
	case pod.Status.Phase != corev1.PodPending:
		return nil
	default:
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			live, err := api.Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			pod.ResourceVersion = live.ResourceVersion
			_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "fresh resourceVersion"
			return err
		})
	}
}

func lostGuardInReadsTest(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil || pod.Status.Phase != corev1.PodPending {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		pod.ResourceVersion = live.ResourceVersion
		_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	})
}

func lostGuardOnUID(ctx context.Context, api typedcore.PodInterface, name string, uid types.UID) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if pod.UID != uid {
		return nil
	}
	pod.Status.Phase = corev1.PodFailed
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		pod.ResourceVersion = live.ResourceVersion
		_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	})
}

func lostGuardInsideOnOld(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if pod.Status.Phase != corev1.PodPending {
			return nil
		}
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		pod.ResourceVersion = live.ResourceVersion
		pod.Status.Phase = corev1.PodFailed
		_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	})
}

func lostSecondWriteGuardErr(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	err = checkPending(pod)
	if err != nil {
		return err
	}
	pod.Status.Phase = corev1.PodFailed
	_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		pod, err = api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "change"
	}
	return err
}

func lostInClosure(ctx context.Context, c client.Client, key client.ObjectKey, run func(func() error) error) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if pod.Status.Phase != corev1.PodPending {
		return nil
	}
	return run(func() error {
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			if err := c.Get(ctx, key, pod); err != nil {
				return err
			}
			return c.Status().Update(ctx, pod) // want "change"
		})
	})
}
