// Package example does call Get inside the closure, but for the ConfigMap it
// takes a value from. The Deployment it writes stays as the caller passed it.
package example

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Stamp(ctx context.Context, c client.Client, dep *appsv1.Deployment, settings client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var cm corev1.ConfigMap
		if err := c.Get(ctx, settings, &cm); err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&dep.Spec.Template.ObjectMeta, "example.com/release", cm.Data["release"])
		return c.Update(ctx, dep) // want `.dep. is sent again after a conflict without being re-read`
	})
}
