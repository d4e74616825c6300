package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file has no golden: the change cannot be made again in any of these.

func VersionOnCallersObject(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		if apierrors.IsConflict(err) {
			live, readErr := api.Get(ctx, node.Name, metav1.GetOptions{})
			if readErr != nil {
				return readErr
			}
			node.ResourceVersion = live.ResourceVersion
		}
		return err
	})
}

func ReadIsInHelper(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	return saveTwice(ctx, c, node) // want "without the change"
}

func saveTwice(ctx context.Context, c client.Client, obj client.Object) error {
	if err := c.Update(ctx, obj); !apierrors.IsConflict(err) {
		return err
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return err
	}
	return c.Update(ctx, obj)
}

func versionComesFromHelper(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		version, err := liveVersion(ctx, api, node.Name)
		if err != nil {
			return err
		}
		node.ResourceVersion = version
		_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	})
}

func liveVersion(ctx context.Context, api typedcore.NodeInterface, name string) (string, error) {
	live, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	return live.ResourceVersion, nil
}
