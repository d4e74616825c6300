package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The caller must still find what was stored in its object.
func fillsTheCallersObject(ctx context.Context, c client.Client, key client.ObjectKey, node *corev1.Node) error {
	if err := c.Get(ctx, key, node); err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := &corev1.Node{}
		if err := c.Get(ctx, key, live); err != nil {
			return err
		}
		node.ResourceVersion = live.ResourceVersion
		return c.Update(ctx, node) // want "resourceVersion"
	})
}

// The attempt may end before its change, and the result must have that all the same.
func returnsTheObject(ctx context.Context, c client.Client, key client.ObjectKey) (*corev1.Node, error) {
	node := &corev1.Node{}
	if err := c.Get(ctx, key, node); err != nil {
		return nil, err
	}
	node.Spec.Unschedulable = true
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := &corev1.Node{}
		if err := c.Get(ctx, key, live); err != nil {
			return client.IgnoreNotFound(err)
		}
		node.ResourceVersion = live.ResourceVersion
		return c.Update(ctx, node) // want "resourceVersion"
	})
	return node, err
}

func fillsAnElement(ctx context.Context, c client.Client, key client.ObjectKey, nodes []*corev1.Node) error {
	node := nodes[0]
	if err := c.Get(ctx, key, node); err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := &corev1.Node{}
		if err := c.Get(ctx, key, live); err != nil {
			return err
		}
		node.ResourceVersion = live.ResourceVersion
		return c.Update(ctx, node) // want "resourceVersion"
	})
}
