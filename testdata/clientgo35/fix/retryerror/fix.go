// Package retryerror is fixed as if client-go's retry helpers returned nil for
// a cancelled first try, as 0.34 to 0.36 do.
package retryerror

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func wipe(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var secret corev1.Secret
	if err := c.Get(ctx, key, &secret); err != nil {
		return err
	}
	secret.Data = nil
	return c.Update(ctx, &secret)
}

func wrappingWouldShowCancellation(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := wipe(ctx, c, key); err != nil {
			return fmt.Errorf("wiping %s: %v", key, err) // want "keeps only the text"
		}
		return nil
	})
}
