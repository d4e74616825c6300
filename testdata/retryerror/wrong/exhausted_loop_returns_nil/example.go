// Package example falls out of its loop after the last conflict and returns
// nil, exactly as it does after a success.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Heartbeat(ctx context.Context, nodes typedcore.NodeInterface, name string) error {
	for n := 0; n < 3; n++ {
		node, err := nodes.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for i := range node.Status.Conditions {
			node.Status.Conditions[i].LastHeartbeatTime = metav1.Now()
		}
		if _, err = nodes.UpdateStatus(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil // want `nil is returned when the attempts run out`
}
