// Package example reports with a boolean whether the node was
// cordoned. When every try has conflicted it falls out of the loop and says true, so
// the pods are drained from a node that still takes new ones.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func cordon(ctx context.Context, nodes typedcore.NodeInterface, name string) bool {
	for range 3 {
		node, err := nodes.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false
		}
		node.Spec.Unschedulable = true
		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) {
			return false
		}
	}
	return true // want `true is returned when the attempts run out`
}

func Retire(ctx context.Context, nodes typedcore.NodeInterface, name string, drain func(string)) {
	if cordon(ctx, nodes, name) {
		drain(name)
	}
}
