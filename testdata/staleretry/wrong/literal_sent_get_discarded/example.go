// Package example reads the Secret on every attempt, throws the result away and
// sends a literal built before the loop. The read refreshes nothing: with no
// resourceVersion the write blindly replaces the stored Secret, and a custom
// resource would refuse it.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Rotate(ctx context.Context, secrets typedcore.SecretInterface, name string, token []byte) error {
	next := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Data:       map[string][]byte{"token": token},
	}
	var err error
	for round := 0; round < 3; round++ {
		if _, err = secrets.Get(ctx, name, metav1.GetOptions{}); err != nil {
			return err
		}
		_, err = secrets.Update(ctx, next, metav1.UpdateOptions{}) // want `.next. is sent without a resourceVersion while the retry`
		if err == nil {
			return nil
		}
		if !apierrors.IsConflict(err) && !apierrors.IsServerTimeout(err) {
			return err
		}
	}
	return err
}
