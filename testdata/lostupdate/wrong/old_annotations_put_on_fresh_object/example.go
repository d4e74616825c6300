// Package example adds one key to the annotations it saw at the start and puts
// that whole map on the refreshed object. An annotation added by whoever caused
// the conflict is erased.
package example

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func NoteDigest(ctx context.Context, c client.Client, dep *appsv1.Deployment, digest string) error {
	notes := dep.GetAnnotations()
	if notes == nil {
		notes = map[string]string{}
	}
	notes["example.com/digest"] = digest
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		dep.SetAnnotations(notes)
		err := c.Update(ctx, dep) // want `.dep. is sent with a map or list taken from an earlier read`
		if !apierrors.IsConflict(err) {
			return err
		}
		fresh := &appsv1.Deployment{}
		if err := c.Get(ctx, client.ObjectKeyFromObject(dep), fresh); err != nil {
			return err
		}
		dep = fresh
		return err
	})
}
