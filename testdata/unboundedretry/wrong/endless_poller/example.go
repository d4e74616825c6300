// Package example polls on after every conflict, under a context that can never
// end.
package example

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Uncordon(nodes typedcore.NodeInterface, name string) error {
	return wait.PollUntilContextCancel(context.Background(), time.Second, true, func(ctx context.Context) (bool, error) { // want `.wait\.PollUntilContextCancel. retries a conflict with no`
		node, err := nodes.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		node.Spec.Unschedulable = false
		if _, err = nodes.Update(ctx, node, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}
