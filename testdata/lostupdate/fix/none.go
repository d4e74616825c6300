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

// This file has no golden: neither change can be made again.

func VersionOnCallersObject(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "lostupdate"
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

func AppendWouldRepeat(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Finalizers = append(node.Finalizers, "example.com/hold")
	return retry.OnError(retry.DefaultRetry, func(error) bool { return true }, func() error {
		err := c.Update(ctx, node) // want "lostupdate"
		if apierrors.IsConflict(err) {
			if err := c.Get(ctx, client.ObjectKeyFromObject(node), node); err != nil {
				return err
			}
		}
		return err
	})
}
