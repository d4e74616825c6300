// Package example means to refresh the Node after a conflict, but := declares a
// second variable that ends with the branch. The next attempt sends the old
// one.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
)

func Cordon(ctx context.Context, nodes typedcore.NodeInterface, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node.Spec.Unschedulable = true
		_, err := nodes.Update(ctx, node, metav1.UpdateOptions{}) // want `.node. is sent again after a conflict without being re-read`
		if apierrors.IsConflict(err) {
			node, readErr := nodes.Get(ctx, node.Name, metav1.GetOptions{})
			if readErr != nil {
				return readErr
			}
			klog.V(3).InfoS("Node reloaded", "version", node.ResourceVersion)
		}
		return err
	})
}
