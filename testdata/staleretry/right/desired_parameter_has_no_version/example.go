// Package example retries an upsert of a desired object. The
// same object goes to Create, which refuses one that has a resourceVersion, so the
// Update sends none and nothing can be stale.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// Upsert stores desired, whatever was there before.
func Upsert(ctx context.Context, api typedcore.ConfigMapInterface, desired *corev1.ConfigMap) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		_, err := api.Update(ctx, desired, metav1.UpdateOptions{})
		if apierrors.IsNotFound(err) {
			_, err = api.Create(ctx, desired, metav1.CreateOptions{})
		}
		return err
	})
}
