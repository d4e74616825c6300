// Package example uses retry.OnError with a named predicate that accepts
// conflicts. The closure sends the same claim every time.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func worthRepeating(err error) bool {
	return apierrors.IsTooManyRequests(err) || apierrors.IsConflict(err)
}

func Bind(ctx context.Context, claims typedcore.PersistentVolumeClaimInterface, claim *corev1.PersistentVolumeClaim, volume string) error {
	claim = claim.DeepCopy()
	claim.Spec.VolumeName = volume
	return retry.OnError(retry.DefaultBackoff, worthRepeating, func() error {
		_, err := claims.Update(ctx, claim, metav1.UpdateOptions{}) // want `.claim. is sent again after a conflict without being re-read`
		return err
	})
}
