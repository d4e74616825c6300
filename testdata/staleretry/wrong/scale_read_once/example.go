// Package example reads the scale subresource before the retry. A Scale carries
// its parent's resourceVersion, so sending it again conflicts again.
package example

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/util/retry"
)

func Resize(ctx context.Context, deployments typedapps.DeploymentInterface, name string, replicas int32) error {
	current, err := deployments.GetScale(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		current.Spec.Replicas = replicas
		_, err := deployments.UpdateScale(ctx, name, current, metav1.UpdateOptions{}) // want `.current. is sent again after a conflict without being re-read`
		return err
	})
}
