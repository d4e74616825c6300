// Package example reads into the edited object after a conflict and writes it
// again. The read wipes the edit, so the second write succeeds and changes
// nothing.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Retain(ctx context.Context, c client.Client, pv *corev1.PersistentVolume) error {
	pv.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
	return save(ctx, c, pv) // want `.pv. is read again and sent through .save. without the change`
}

func save(ctx context.Context, c client.Client, obj client.Object) error {
	err := c.Update(ctx, obj)
	if !apierrors.IsConflict(err) {
		return err
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return err
	}
	return c.Update(ctx, obj)
}
