// Package example retries by calling itself and ignores what that call returns.
// After one conflict it reports success whatever happens next.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Promote(ctx context.Context, nodes typedcore.NodeInterface, name string, budget int) error {
	node, err := nodes.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	metav1.SetMetaDataLabel(&node.ObjectMeta, "example.com/leader", "true")
	if _, err := nodes.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
		if !apierrors.IsConflict(err) || budget == 0 {
			return err
		}
		Promote(ctx, nodes, name, budget-1) // want `the result of .Promote. is dropped`
	}
	return nil
}
