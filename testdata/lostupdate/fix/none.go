package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// This file has no golden: the change is out of sight here.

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
