// Package example gives RetryOnConflict a backoff with no Steps. The attempt is then
// never run, not even once, and every call returns a timeout.
package example

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func Cordon(ctx context.Context, nodes typedcore.NodeInterface, name string) error {
	backoff := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Cap: 5 * time.Second}
	return retry.RetryOnConflict(backoff, func() error { // want `the backoff has no Steps`
		node, err := nodes.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
		return err
	})
}
