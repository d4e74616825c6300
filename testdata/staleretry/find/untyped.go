package find

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func RefreshesByReflection(ctx context.Context, c client.Client, obj client.Object) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		fresh := obj.DeepCopyObject().(client.Object)
		if err := c.Get(ctx, client.ObjectKeyFromObject(obj), fresh); err != nil {
			return err
		}
		reflect.ValueOf(obj).Elem().Set(reflect.ValueOf(fresh).Elem())
		obj.SetFinalizers(nil)
		return c.Update(ctx, obj)
	})
}

func TakesTheFreshMetadataMap(ctx context.Context, api dynamic.ResourceInterface, want *unstructured.Unstructured) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, want.GetName(), get)
		if err != nil {
			return err
		}
		want.Object["metadata"] = live.Object["metadata"]
		_, err = api.Update(ctx, want, metav1.UpdateOptions{})
		return err
	})
}

func TakesOnlyTheFreshSpec(ctx context.Context, api dynamic.ResourceInterface, want *unstructured.Unstructured) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, want.GetName(), get)
		if err != nil {
			return err
		}
		want.Object["spec"] = live.Object["spec"]
		_, err = api.Update(ctx, want, metav1.UpdateOptions{}) // want `.want. is sent again after a conflict`
		return err
	})
}

func SetsTheNestedVersion(ctx context.Context, api dynamic.ResourceInterface, want *unstructured.Unstructured) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, want.GetName(), get)
		if err != nil {
			return err
		}
		if err := unstructured.SetNestedField(want.Object, live.GetResourceVersion(), "metadata", "resourceVersion"); err != nil {
			return err
		}
		_, err = api.Update(ctx, want, metav1.UpdateOptions{})
		return err
	})
}
