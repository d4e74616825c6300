package shapes

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func CordonAfresh(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("cordoning %s: %w", name, err)
		}
		return nil
	})
}

func UncordonAfresh(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for range 5 {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = false
		_, err = api.Update(ctx, node, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			continue
		}
		return err
	}
	return fmt.Errorf("%s keeps changing", name)
}

func MarkRunningAfresh(ctx context.Context, api client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := api.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodRunning
		return api.Status().Update(ctx, pod)
	})
}

func ClearTaintsWithin(ctx context.Context, api typedcore.NodeInterface, name string, tries int) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Taints = nil
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) && tries > 1 {
		return ClearTaintsWithin(ctx, api, name, tries-1)
	}
	return err
}

func CordonEach(ctx context.Context, api typedcore.NodeInterface, nodes []*corev1.Node) error {
	for _, node := range nodes {
		node.Spec.Unschedulable = true
		_, err := api.Update(ctx, node, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			continue // The next sync sees to this node.
		}
		if err != nil {
			return err
		}
	}
	return nil
}
