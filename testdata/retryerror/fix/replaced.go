package fix

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

var errNodeBusy = errors.New("the node is busy")

func replacedByText(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if _, updateErr := api.Update(ctx, node, metav1.UpdateOptions{}); updateErr != nil {
			return fmt.Errorf("cannot cordon %s", name) // want "never retried"
		}
		return nil
	})
}

func replacedBySentinel(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if _, updateErr := api.Update(ctx, node, metav1.UpdateOptions{}); updateErr != nil {
			return errNodeBusy // want "never retried"
		}
		return nil
	})
}

func readsErrorReturned(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if _, updateErr := api.Update(ctx, node, metav1.UpdateOptions{}); updateErr != nil {
			return err // want "never retried"
		}
		return nil
	})
}
