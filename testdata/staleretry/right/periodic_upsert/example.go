// Package example writes a ConfigMap that it owns on every tick, and creates it
// if it is missing. The object is built from desired state and never has a
// resourceVersion, and the next tick is no retry.
package example

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
)

func Announce(ctx context.Context, api typedcore.ConfigMapInterface, address string) {
	keep(ctx, api, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "endpoint"},
		Data:       map[string]string{"address": address},
	})
}

func keep(ctx context.Context, api typedcore.ConfigMapInterface, desired *corev1.ConfigMap) {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for {
		_, err := api.Update(ctx, desired, metav1.UpdateOptions{})
		if apierrors.IsNotFound(err) {
			_, err = api.Create(ctx, desired, metav1.CreateOptions{})
		}
		if err != nil && !apierrors.IsConflict(err) {
			klog.ErrorS(err, "Cannot announce the endpoint")
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
