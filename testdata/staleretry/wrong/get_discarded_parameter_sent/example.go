// Package example uses its Get only to learn whether the Service still exists.
// After a conflict it sends the caller's old copy again.
package example

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Publish(ctx context.Context, api typedcore.ServiceInterface, svc *corev1.Service) error {
	var err error
	for range 5 {
		if _, err = api.Get(ctx, svc.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			return nil
		}
		_, err = api.UpdateStatus(ctx, svc, metav1.UpdateOptions{}) // want `.svc. is sent again after a conflict without being re-read`
		if !apierrors.IsConflict(err) {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
	return err
}
