package fix

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
)

func updateFromDesired(ctx context.Context, api typedcore.SecretInterface, want *corev1.Secret) error {
	have, err := api.Get(ctx, want.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	have.Data = want.Data
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, have, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func copyTakesListersName(ctx context.Context, api typedcore.PodInterface, name string, lister corelisters.PodNamespaceLister) error {
	pod, err := lister.Get(name)
	if err != nil {
		return err
	}
	pod = pod.DeepCopy()
	pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == "old" })
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func nameIsTakenFromRead(ctx context.Context, api typedcore.PodInterface, name string) (string, error) {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	namespace := pod.Namespace
	pod.Status.Phase = corev1.PodFailed
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	klog.Info(namespace)
	return "", err
}

func messageFromCallersError(ctx context.Context, api typedcore.PodInterface, name string, err error) error {
	pod, getErr := api.Get(ctx, name, metav1.GetOptions{})
	if getErr != nil {
		return getErr
	}
	pod.Status.Message = err.Error()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func messageFromCallersErrorHidden(ctx context.Context, api typedcore.PodInterface, name string, err error) error {
	pod, getErr := api.Get(ctx, name, metav1.GetOptions{})
	if getErr != nil {
		return getErr
	}
	pod.Status.Message = err.Error()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}
