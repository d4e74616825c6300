// Package example retries every error, conflicts included, through its own
// backoff wrapper. The operation it passes writes a status on an object that is
// never read again.
package example

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func persevere(ctx context.Context, op func(context.Context) error) error {
	var last error
	steps := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Steps: 6}
	err := wait.ExponentialBackoffWithContext(ctx, steps, func(ctx context.Context) (bool, error) {
		last = op(ctx)
		return last == nil, nil
	})
	if err != nil {
		return errors.Join(err, last)
	}
	return nil
}

func RecordRevision(ctx context.Context, c client.Client, key client.ObjectKey, rev string) error {
	set := &appsv1.StatefulSet{}
	if err := c.Get(ctx, key, set); err != nil {
		return err
	}
	set.Status.CurrentRevision = rev
	return persevere(ctx, func(ctx context.Context) error {
		return c.Status().Update(ctx, set) // want `.set. is sent again after a conflict without being re-read`
	})
}
