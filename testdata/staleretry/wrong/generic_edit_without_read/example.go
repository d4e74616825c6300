// Package example has a generic function that repeats the edit and the write
// but not the read.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Edit[T client.Object](ctx context.Context, c client.Client, obj T, change func(T)) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		change(obj)
		return c.Update(ctx, obj) // want `.obj. is sent again after a conflict without being re-read`
	})
}

func Retain(ctx context.Context, c client.Client, pv *corev1.PersistentVolume) error {
	return Edit(ctx, c, pv, func(pv *corev1.PersistentVolume) {
		pv.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
	})
}
