package shapes

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func ClearProvider(ctx context.Context, api typedcore.NodeInterface, name string) error {
	var err error
	for range 5 {
		node, getErr := api.Get(ctx, name, metav1.GetOptions{})
		if getErr != nil {
			return getErr
		}
		node.Spec.ProviderID = ""
		_, err := api.Update(ctx, node, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			continue
		}
		return err
	}
	return err
}
