// Package example spins on conflicts with no limit of its own. It hands its
// caller's context to the client, but a controller's context normally lasts as
// long as the process.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Claim(ctx context.Context, c client.Client, key client.ObjectKey, owner string) error {
	for { // want `this loop retries a conflict with no attempt limit`
		var settings corev1.ConfigMap
		if err := c.Get(ctx, key, &settings); err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&settings.ObjectMeta, "example.com/owner", owner)
		if err := c.Update(ctx, &settings); !apierrors.IsConflict(err) {
			return err
		}
	}
}
