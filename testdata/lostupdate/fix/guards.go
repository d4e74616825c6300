package fix

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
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
