// Package example digs for the innermost error with its
// own helper, but the attempt has already turned the conflict into text with %v. There
// is nothing to unwrap, and the loop never goes round.
package example

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func rootCause(err error) error {
	for {
		inner := errors.Unwrap(err)
		if inner == nil {
			return err
		}
		err = inner
	}
}

func cordon(ctx context.Context, nodes typedcore.NodeInterface, name string) error {
	node, err := nodes.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("reading %s: %v", name, err)
	}
	node.Spec.Unschedulable = true
	if _, err := nodes.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("cordoning %s: %v", name, err) // want `keeps only the text of a conflict`
	}
	return nil
}

func Cordon(ctx context.Context, nodes typedcore.NodeInterface, name string) (err error) {
	for range 5 {
		if err = cordon(ctx, nodes, name); !apierrors.IsConflict(rootCause(err)) {
			return err
		}
	}
	return err
}
