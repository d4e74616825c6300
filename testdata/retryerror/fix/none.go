package fix

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file has no golden: in each of these, a retry that fired would do harm.

func WouldBeStale(ctx context.Context, c client.Client, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Update(ctx, node); err != nil {
			return fmt.Errorf("saving: %v", err) // want "retryerror"
		}
		return nil
	})
}

func wouldLoseLabels(ctx context.Context, api typedcore.NodeInterface, name string) error {
	old, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	labels := old.Labels
	labels["example.com/pool"] = "spare"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Labels = labels
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("saving: %v", err) // want "retryerror"
		}
		return nil
	})
}

func wouldNeverEnd(api typedcore.NodeInterface, name string) error {
	return wait.PollUntilContextCancel(context.Background(), time.Second, true, func(ctx context.Context) (bool, error) {
		err := cordon(ctx, api, name)
		if apierrors.IsConflict(err) {
			return false, err // want "retryerror"
		}
		return true, err
	})
}
