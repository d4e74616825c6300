package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func guardOnListersOriginal(ctx context.Context, nodes corelisters.NodeLister, api typedcore.NodeInterface, name string) error {
	node, err := nodes.Get(name)
	if err != nil {
		return err
	}
	if node.Labels["owner"] != "" {
		return nil
	}
	owned := node.DeepCopy()
	metav1.SetMetaDataLabel(&owned.ObjectMeta, "owner", "me")
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		owned.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, owned, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	})
}

func versionClearedAfterConflict(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	pod.Spec.SchedulingGates = nil
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, pod, metav1.UpdateOptions{}) // want "no resourceVersion"
		if apierrors.IsConflict(err) {
			pod.ResourceVersion = ""
		}
		return err
	})
}

func guardOnOriginalOfWhatIsRead(ctx context.Context, c client.Client, cached *corev1.Pod) error {
	if cached.Spec.Subdomain != "" {
		return nil
	}
	pod := cached.DeepCopy()
	pod.Spec.Subdomain = "mine"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		return c.Update(ctx, pod) // want "without the change"
	})
}

func claimIfFree(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	if pod.Spec.Subdomain != "" {
		return nil
	}
	return guardInCaller(ctx, c, pod)
}

func guardInCaller(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	pod.Spec.Subdomain = "mine"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		return c.Update(ctx, pod) // want "without the change"
	})
}
