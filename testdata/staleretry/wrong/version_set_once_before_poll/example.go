// Package example takes the live resourceVersion once, before a poll that goes
// on after any error. If the object changes in between, every round conflicts
// until the timeout.
package example

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Replace(ctx context.Context, c client.Client, want *unstructured.Unstructured) error {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(want.GroupVersionKind())
	if err := c.Get(ctx, client.ObjectKeyFromObject(want), live); err != nil {
		return err
	}
	want.SetResourceVersion(live.GetResourceVersion())
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		if err := c.Update(ctx, want); err != nil { // want `.want. is sent again with a resourceVersion from before the`
			klog.ErrorS(err, "Write failed, trying again", "name", want.GetName())
			return false, nil
		}
		return true, nil
	})
}
