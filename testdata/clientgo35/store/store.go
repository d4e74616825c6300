// Package store holds a project's own helper that writes.
package store

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

func SaveStatus(ctx context.Context, c client.Client, obj client.Object) error {
	if err := c.Status().Update(ctx, obj); err != nil {
		return fmt.Errorf("saving %s: %w", obj.GetName(), err)
	}
	return nil
}
