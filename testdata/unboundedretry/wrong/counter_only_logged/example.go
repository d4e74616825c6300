// Package example counts its attempts, but the count is only logged. No value
// of it ends the loop.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
)

func Cordon(nodes typedcore.NodeInterface, name string) error {
	for attempt := 1; ; attempt++ { // want `this loop retries a conflict with no attempt limit`
		node, err := nodes.Get(context.TODO(), name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		_, err = nodes.Update(context.TODO(), node, metav1.UpdateOptions{})
		if !apierrors.IsConflict(err) {
			return err
		}
		klog.InfoS("Node changed, starting over", "name", name, "attempt", attempt)
	}
}
