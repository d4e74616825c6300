package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// What is decided on an item of a list is decided again on the new read.

func guardOnItemBeforeAddress(ctx context.Context, api typedcore.NodeInterface, list *corev1.NodeList) error {
	for i := range list.Items {
		if list.Items[i].Spec.ProviderID != "" {
			continue
		}
		node := &list.Items[i]
		node.Spec.ProviderID = "local"
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func guardOnLengthStays(ctx context.Context, api typedcore.NodeInterface, list *corev1.NodeList) error {
	if len(list.Items) == 0 {
		return nil
	}
	node := &list.Items[0]
	node.Spec.ProviderID = "first"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}
