// Package example makes a retry of wait.UntilWithContext, by cancelling it once the
// write is over. Every round sends the Service that was read before the first.
package example

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Expose(parent context.Context, services typedcore.ServiceInterface, name string) error {
	svc, err := services.Get(parent, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	svc.Spec.Type = corev1.ServiceTypeLoadBalancer
	ctx, stop := context.WithTimeout(parent, 30*time.Second)
	defer stop()
	err = errors.New("the service was never sent")
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if _, err = services.Update(ctx, svc, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want `.svc. is sent again`
			stop()
		}
	}, time.Second)
	return err
}
