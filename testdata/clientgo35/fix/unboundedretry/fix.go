// Package unboundedretry is fixed as if client-go's retry helpers returned nil
// for a cancelled first try, as 0.34 to 0.36 do.
package unboundedretry

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func keepsOwnError(ctx context.Context, api typedcore.NodeInterface, name string) (*corev1.Node, error) {
	for { // want "no attempt limit"
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		node.Spec.Unschedulable = true
		if node, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return node, err
		}
	}
}

func cordon(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func attemptIsOneCall(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}
