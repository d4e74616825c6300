package find

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func saveStatus(ctx context.Context, c client.Client, obj client.Object) error {
	err := c.Status().Update(ctx, obj)
	if apierrors.IsNotFound(err) {
		err = c.Update(ctx, obj)
	}
	return err
}

func FailedWriteKeepsTheChange(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		pod.Status.Message = "a"
		return saveStatus(ctx, c, pod)
	})
}

func LabelsOfANamesakeOfAnotherKind(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var node corev1.Node
	if err := c.Get(ctx, key, &node); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var lease coordinationv1.Lease
		if err := c.Get(ctx, key, &lease); err != nil {
			return err
		}
		lease.Labels = node.Labels
		return c.Update(ctx, &lease)
	})
}

func LeaseNeedsItsVersion(ctx context.Context, c client.Client, lease *coordinationv1.Lease) error {
	err := c.Update(ctx, lease)
	if apierrors.IsConflict(err) {
		lease.ResourceVersion = ""
		err = c.Update(ctx, lease) // want `so the server refuses the write`
	}
	return err
}
