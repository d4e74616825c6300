package shapes

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func SetProvider(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.ProviderID = "metal://" + name
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("setting the provider of %s: %v", name, err)
		}
		return nil
	})
}
