// Package example adds a finalizer and a label to a secret,
// but a conflict replaces the secret by a fresh one that gets only the label again. The
// second try succeeds without the finalizer.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func Adopt(ctx context.Context, c client.Client, key client.ObjectKey, owner string) error {
	var secret corev1.Secret
	if err := c.Get(ctx, key, &secret); err != nil {
		return err
	}
	controllerutil.AddFinalizer(&secret, "example.org/in-use")
	var err error
	for range 4 {
		metav1.SetMetaDataLabel(&secret.ObjectMeta, "example.org/owner", owner)
		if err = c.Update(ctx, &secret); !apierrors.IsConflict(err) { // want `.secret. is read again and sent without the change`
			return err
		}
		secret = corev1.Secret{}
		if err := c.Get(ctx, key, &secret); err != nil {
			return err
		}
	}
	return err
}
