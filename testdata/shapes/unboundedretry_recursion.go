package shapes

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func ClearTaints(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Taints = nil
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		return ClearTaints(ctx, api, name)
	}
	return err
}
