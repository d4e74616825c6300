// Package example puts the resourceVersion of one read into an apply configuration
// and applies that again after each conflict. Force settles who owns a field; it
// does not excuse an old resourceVersion, so every attempt fails.
package example

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsapply "k8s.io/client-go/applyconfigurations/apps/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/util/retry"
)

func Grow(ctx context.Context, deployments typedapps.DeploymentInterface, name string) error {
	dep, err := deployments.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	wanted := appsapply.Deployment(dep.Name, dep.Namespace).
		WithResourceVersion(dep.ResourceVersion).
		WithSpec(appsapply.DeploymentSpec().WithReplicas(dep.Status.Replicas + 1))
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := deployments.Apply(ctx, wanted, metav1.ApplyOptions{FieldManager: "grower", Force: true}) // want `on condition of a resourceVersion from before`
		return err
	})
}
