// Package example saves two objects through one helper in a
// retry. The first is read in each attempt, but the second was read once before, so
// after a conflict on it every attempt fails.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func save(ctx context.Context, api typedcore.ConfigMapInterface, cm *corev1.ConfigMap) error {
	_, err := api.Update(ctx, cm, metav1.UpdateOptions{})
	return err
}

func commit(ctx context.Context, api typedcore.ConfigMapInterface, notes, index *corev1.ConfigMap) error {
	if err := save(ctx, api, notes); err != nil {
		return err
	}
	return save(ctx, api, index)
}

func Publish(ctx context.Context, api typedcore.ConfigMapInterface, release string) error {
	index, err := api.Get(ctx, "index", metav1.GetOptions{})
	if err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&index.ObjectMeta, "example.com/latest", release)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		notes, err := api.Get(ctx, release, metav1.GetOptions{})
		if err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&notes.ObjectMeta, "example.com/published", "true")
		return commit(ctx, api, notes, index) // want `.index. is sent again through .commit → save`
	})
}
