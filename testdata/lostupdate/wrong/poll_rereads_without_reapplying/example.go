// Package example sets the status once, before the poll, and replaces the
// object after a conflict. The next round writes the server's own status back
// and reports success.
package example

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func MarkRunning(ctx context.Context, nodes typedcore.NodeInterface, node *corev1.Node) error {
	node.Status.Phase = corev1.NodeRunning
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := nodes.UpdateStatus(ctx, node, metav1.UpdateOptions{}) // want `.node. is read again and sent without the change that was`
		if !apierrors.IsConflict(err) {
			return err == nil, err
		}
		node, err = nodes.Get(ctx, node.Name, metav1.GetOptions{})
		return false, err
	})
}
