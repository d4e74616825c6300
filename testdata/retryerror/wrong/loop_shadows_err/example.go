// Package example declares err again inside the loop. When every attempt fails,
// the outer err is still nil and the caller is told the status was written.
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
	for n := 0; n < 5; n++ {
		_, err := api.UpdateStatus(ctx, svc, metav1.UpdateOptions{})
		if err == nil || apierrors.IsNotFound(err) {
			return nil
		}
		if apierrors.IsConflict(err) {
			return err
		}
		time.Sleep(time.Second)
	}
	return err // want `nil is returned when the attempts run out`
}
