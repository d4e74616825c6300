// Package example edits a copy it read earlier and gives it the live
// resourceVersion on each attempt. The server accepts it, and everything
// written since that first read is undone.
package example

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
)

func Hibernate(ctx context.Context, api dynamic.ResourceInterface, name string) error {
	mine, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err := unstructured.SetNestedField(mine.Object, true, "spec", "hibernate"); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		mine.SetResourceVersion(live.GetResourceVersion())
		_, err = api.Update(ctx, mine, metav1.UpdateOptions{}) // want `.mine. is sent with a fresh resourceVersion on its old content`
		return err
	})
}
