// Package example labels a desired object and tries to
// create it, which the server allows only without a resourceVersion. So the object was
// built and not read, and giving it the stored version loses nothing.
package example

import (
	"context"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Ensure makes the stored Role equal to desired.
func Ensure(ctx context.Context, c client.Client, desired *rbacv1.Role) error {
	desired.Labels = map[string]string{"app.kubernetes.io/managed-by": "access-operator"}
	if err := c.Create(ctx, desired); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var live rbacv1.Role
		if err := c.Get(ctx, client.ObjectKeyFromObject(desired), &live); err != nil {
			return err
		}
		desired.ResourceVersion = live.ResourceVersion
		return c.Update(ctx, desired)
	})
}
