package fix

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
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
