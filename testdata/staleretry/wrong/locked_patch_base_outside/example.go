// Package example builds an optimistic-lock patch before the retry. The lock
// takes its resourceVersion from the patch's base, so reading the object again
// inside the closure does not help.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func Protect(ctx context.Context, c client.Client, cm *corev1.ConfigMap) error {
	patch := client.MergeFromWithOptions(cm.DeepCopy(), client.MergeFromWithOptimisticLock{})
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(cm), cm); err != nil {
			return err
		}
		controllerutil.AddFinalizer(cm, "example.com/in-use")
		return c.Patch(ctx, cm, patch) // want `.cm. is patched under a lock on a base from before the`
	})
}
