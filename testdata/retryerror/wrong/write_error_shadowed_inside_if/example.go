// Package example declares err again in the if that holds the
// write, and notes a conflict there. The closure then returns the outer err, which is
// nil from the read, so a failed write is neither retried nor reported.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
)

func Scale(ctx context.Context, api typedapps.DeploymentInterface, name string, replicas int32) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		dep, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		dep.Spec.Replicas = &replicas
		if _, err := api.Update(ctx, dep, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
			klog.V(2).InfoS("Deployment changed, trying again", "name", name)
		}
		return err // want `ends without the error of its write`
	})
}
