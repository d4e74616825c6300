package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func readIntoACopyOfAnyKind(ctx context.Context, c client.Client, obj client.Object, finalizer string) error {
	key := client.ObjectKeyFromObject(obj)
	fetched := obj.DeepCopyObject().(client.Object)
	if err := c.Get(ctx, key, fetched); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		fetched.SetFinalizers(append(fetched.GetFinalizers(), finalizer))
		return c.Update(ctx, fetched) // want "is sent again"
	})
}

func failureLogsTheTarget(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod.Status.Message = "probed"
		return c.Status().Update(ctx, pod) // want "is sent again"
	}); err != nil {
		klog.ErrorS(err, "Cannot save the status", "pod", klog.KObj(pod))
		return err
	}
	return nil
}
