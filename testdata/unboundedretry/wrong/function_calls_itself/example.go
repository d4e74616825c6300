// Package example answers a conflict by calling itself. Nothing limits the
// depth, so a Node that keeps changing keeps the caller waiting while the stack
// grows.
package example

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Promote(nodes typedcore.NodeInterface, name string) error {
	node, err := nodes.Get(context.TODO(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	metav1.SetMetaDataLabel(&node.ObjectMeta, "example.com/leader", "true")
	if _, err = nodes.Update(context.TODO(), node, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
		time.Sleep(500 * time.Millisecond)
		return Promote(nodes, name) // want `the recursive call of .Promote. retries a conflict with no`
	}
	return err
}
