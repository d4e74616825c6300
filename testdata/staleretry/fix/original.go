package fix

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// What is decided on the original of a copy is decided again on the new read.

func guardOnListersOriginal(ctx context.Context, nodes corelisters.NodeLister, api typedcore.NodeInterface, name string) error {
	cached, err := nodes.Get(name)
	if err != nil {
		return err
	}
	if cached.Labels["owner"] != "" {
		return nil
	}
	node := cached.DeepCopy()
	metav1.SetMetaDataLabel(&node.ObjectMeta, "owner", "me")
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func valueFromCallersOriginal(ctx context.Context, api typedapps.DeploymentInterface, dep *appsv1.Deployment) error {
	replicas := *dep.Spec.Replicas + 1
	dep = dep.DeepCopy()
	dep.Spec.Replicas = &replicas
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, dep, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func originalIsNotReadInto(ctx context.Context, c client.Client, u *unstructured.Unstructured) error {
	if len(u.GetFinalizers()) == 0 {
		next := u.DeepCopy()
		next.SetFinalizers([]string{"example.com/guard"})
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Update(ctx, next) // want "is sent again"
		})
	}
	return nil
}
