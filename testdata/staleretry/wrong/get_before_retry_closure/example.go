// Package example reads and edits the Deployment once, then retries only the
// write. Every attempt carries the resourceVersion that has just been refused.
package example

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
)

func Pause(ctx context.Context, cs kubernetes.Interface, ns, name string) error {
	dep, err := cs.AppsV1().Deployments(ns).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	dep.Spec.Paused = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := cs.AppsV1().Deployments(ns).Update(ctx, dep, metav1.UpdateOptions{}) // want `.dep. is sent again after a conflict without being re-read`
		return err
	})
}
