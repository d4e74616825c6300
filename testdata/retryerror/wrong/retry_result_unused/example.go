// Package example calls RetryOnConflict as a statement and returns nil. A write
// that never went through is reported as done.
package example

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func Release(ctx context.Context, api typedcore.PersistentVolumeInterface, name string) error {
	retry.RetryOnConflict(retry.DefaultRetry, func() error { // want `the result of .retry\.RetryOnConflict. is dropped`
		pv, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		pv.Spec.ClaimRef = nil
		_, err = api.Update(ctx, pv, metav1.UpdateOptions{})
		return err
	})
	return nil
}
