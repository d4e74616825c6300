package shapes

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Uncordon(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = false
	for range 5 {
		_, err = api.Update(ctx, node, metav1.UpdateOptions{})
		if !apierrors.IsConflict(err) {
			break
		}
		time.Sleep(time.Second)
	}
	return err
}
