package shapes

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func AssignRange(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.PodCIDR = "10.0.0.0/24"
		_, err = api.Update(ctx, node, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			time.Sleep(time.Second)
			continue
		}
		return err
	}
}
