package find

import (
	"context"
	"errors"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var errChanged = errors.New("changed meanwhile")

func SwapsOnlyIfUnchanged(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var old corev1.ConfigMap
	if err := c.Get(ctx, key, &old); err != nil {
		return err
	}
	next := maps.Clone(old.Data)
	next["owner"] = "me"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var live corev1.ConfigMap
		if err := c.Get(ctx, key, &live); err != nil {
			return err
		}
		if !maps.Equal(live.Data, old.Data) {
			return errChanged
		}
		live.Data = next
		return c.Update(ctx, &live)
	})
}

func SwapsIfItIsTheSameObject(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var old corev1.ConfigMap
	if err := c.Get(ctx, key, &old); err != nil {
		return err
	}
	next := maps.Clone(old.Data)
	next["owner"] = "me"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var live corev1.ConfigMap
		if err := c.Get(ctx, key, &live); err != nil {
			return err
		}
		if live.UID != old.UID {
			return errChanged
		}
		live.Data = next
		return c.Update(ctx, &live) // want `with a map or list taken from an earlier read`
	})
}
