package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// No importer needs a summary of these functions, and the callers have no cycle of their own.

func editPod(ctx context.Context, c client.Client, key client.ObjectKey, edit func(*corev1.Pod)) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var pod corev1.Pod
		if err := c.Get(ctx, key, &pod); err != nil {
			return err
		}
		edit(&pod)
		return c.Update(ctx, &pod)
	})
}

func editPutsTheOldCopyBack(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var old corev1.Pod
	if err := c.Get(ctx, key, &old); err != nil {
		return err
	}
	return editPod(ctx, c, key, func(pod *corev1.Pod) { *pod = old }) // want `is sent again through .editPod.`
}

func editChangesTheFreshCopy(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return editPod(ctx, c, key, func(pod *corev1.Pod) { pod.Finalizers = nil })
}
