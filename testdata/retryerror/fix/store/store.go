// Package store hides a conflict from its callers.
package store

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Cordon(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("cordoning: %v", err)
	}
	return nil
}
