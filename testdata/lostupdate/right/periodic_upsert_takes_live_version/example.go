// Package example writes a ConfigMap from a template once a
// minute, under the stored resourceVersion. The template also goes to Create, so it was
// built and not read, and overwriting is the purpose.
package example

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
)

// Keep makes the stored ConfigMap equal to the template, with a time stamp.
func Keep(ctx context.Context, api typedcore.ConfigMapInterface, template *corev1.ConfigMap) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		desired := template.DeepCopy()
		desired.Data = map[string]string{"seen": time.Now().Format(time.RFC3339)}
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			live, err := api.Get(ctx, desired.Name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				_, err = api.Create(ctx, desired, metav1.CreateOptions{})
				return err
			}
			if err != nil {
				return err
			}
			next := desired.DeepCopy()
			next.ResourceVersion = live.ResourceVersion
			_, err = api.Update(ctx, next, metav1.UpdateOptions{})
			return err
		})
		if err != nil {
			klog.ErrorS(err, "Cannot write", "configMap", desired.Name)
		}
	}, time.Minute)
}
