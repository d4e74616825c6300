// Package example counts its tries in a poll's condition,
// and stops the poll with true and no error after the third conflict. The poll returns
// nil, so the caller never learns that the status was not saved.
package example

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func MarkBound(ctx context.Context, c client.Client, key client.ObjectKey) error {
	tries := 0
	return wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		var pvc corev1.PersistentVolumeClaim
		if err := c.Get(ctx, key, &pvc); err != nil {
			return false, err
		}
		pvc.Status.Phase = corev1.ClaimBound
		err := c.Status().Update(ctx, &pvc)
		if !apierrors.IsConflict(err) {
			return true, err
		}
		if tries++; tries == 3 {
			return true, nil // want `nil is returned when the attempts run out`
		}
		return false, nil
	})
}
