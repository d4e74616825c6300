package fix

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func lastConflictIsMistaken(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		_, err = api.Update(ctx, node, metav1.UpdateOptions{})
		if err != nil {
			return fmt.Errorf("draining: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func deletesOnConflict(ctx context.Context, api typedcore.NodeInterface, name string) error {
	err := lastConflictIsMistaken(ctx, api, name)
	if apierrors.IsConflict(err) {
		return api.Delete(ctx, name, metav1.DeleteOptions{})
	}
	return err
}
