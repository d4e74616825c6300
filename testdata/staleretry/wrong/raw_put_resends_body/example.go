// Package example sends the same object with the REST client's Put after every
// conflict. That is an Update by another name, and the object is never read again.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
)

func Finalize(ctx context.Context, api rest.Interface, ns *corev1.Namespace) error {
	ns.Spec.Finalizers = nil
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return api.Put(). // want `the object is sent again`
			Resource("namespaces").
			Name(ns.Name).
			SubResource("finalize").
			Body(ns).
			Do(ctx).
			Error()
	})
}
