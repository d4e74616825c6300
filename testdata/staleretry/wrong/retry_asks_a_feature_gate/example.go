// Package example resends its caller's Service. The func that it calls is
// given neither the object nor a context, and cannot fail, so it is no re-read.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Expose(ctx context.Context, c client.Client, service *corev1.Service, enabled func(feature string) bool) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		service.Spec.Type = corev1.ServiceTypeNodePort
		if enabled("LoadBalancers") {
			service.Spec.Type = corev1.ServiceTypeLoadBalancer
		}
		return c.Update(ctx, service) // want `.service. is sent again`
	})
}
