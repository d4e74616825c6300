// Package example calls itself on a conflict with a smaller budget and the very
// same object.
package example

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Store(ctx context.Context, api typedcore.ConfigMapInterface, cm *corev1.ConfigMap, budget int) error {
	_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want `.cm. is sent again after a conflict without being re-read`
	if apierrors.IsConflict(err) && budget > 0 {
		time.Sleep(100 * time.Millisecond)
		return Store(ctx, api, cm, budget-1)
	}
	return err
}
