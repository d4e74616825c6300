package fix

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func listFromTheLister(ctx context.Context, lister corelisters.NodeLister, api typedcore.NodeInterface, name string, taint corev1.Taint) error {
	cached, err := lister.Get(name)
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Taints = append(slices.Clone(cached.Spec.Taints), taint)
		_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "taken from an earlier read"
		return err
	})
}

func changesThenSaves(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	return readsAndSaves(ctx, c, node) // want "without the change"
}

func readsAndSaves(ctx context.Context, c client.Client, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(node), node); err != nil {
			return err
		}
		return c.Update(ctx, node)
	})
}
