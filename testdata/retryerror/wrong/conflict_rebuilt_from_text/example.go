// Package example makes a new error from the text of the write's error.
// retry.OnError cannot recognise it as a conflict.
package example

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Observe(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.OnError(retry.DefaultBackoff, apierrors.IsConflict, func() error {
		var set appsv1.DaemonSet
		if err := c.Get(ctx, key, &set); err != nil {
			return err
		}
		set.Status.ObservedGeneration = set.Generation
		if err := c.Status().Update(ctx, &set); err != nil {
			return errors.New("status not written: " + err.Error()) // want `.errors\.New. keeps only the text of a conflict`
		}
		return nil
	})
}
