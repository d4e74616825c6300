// Package example has a counted loop around RetryOnConflict,
// and starts both again for as long as the outcome is a conflict. Each inner limit is
// reached, but nothing ends the outer loop.
package example

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func Cordon(ctx context.Context, nodes typedcore.NodeInterface, name string) error {
	for { // want `this loop retries a conflict with no`
		var err error
		for range 3 {
			err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
				node, err := nodes.Get(ctx, name, metav1.GetOptions{})
				if err != nil {
					return err
				}
				node.Spec.Unschedulable = true
				_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
				return err
			})
			if !apierrors.IsConflict(err) {
				break
			}
			time.Sleep(100 * time.Millisecond)
		}
		if !apierrors.IsConflict(err) {
			return err
		}
	}
}
