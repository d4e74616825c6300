package retries

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

type Nodes struct{ api typedv1.NodeInterface }

func (n Nodes) save(ctx context.Context, node *corev1.Node) error {
	_, err := n.api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (n Nodes) Cordon(ctx context.Context, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node.Spec.Unschedulable = true
		_, err := n.api.Update(ctx, node, metav1.UpdateOptions{}) // recorded staleretry
		return err
	})
}

func (n Nodes) Untaint(ctx context.Context, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node.Spec.Taints = nil
		return n.save(ctx, node) // recorded staleretry
	})
}

func (n Nodes) Force(ctx context.Context, name string) error {
	node, err := n.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := n.api.Get(ctx, node.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.ResourceVersion = latest.ResourceVersion
		return n.save(ctx, node) // recorded lostupdate
	})
}

func (n Nodes) Uncordon(ctx context.Context, name string) error {
	for { // recorded unboundedretry
		if err := n.uncordon(ctx, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func (n Nodes) uncordon(ctx context.Context, name string) error {
	node, err := n.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = false
	return n.save(ctx, node)
}

func (n Nodes) Release(ctx context.Context, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return n.release(ctx, name) })
}

func (n Nodes) release(ctx context.Context, name string) error {
	if err := n.uncordon(ctx, name); err != nil {
		return fmt.Errorf("releasing %s: %v", name, err) // recorded retryerror
	}
	return nil
}
