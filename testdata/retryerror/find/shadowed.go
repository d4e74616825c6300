package find

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func LoopAsksTheReadsError(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for range 3 {
		var pod corev1.Pod
		err := c.Get(ctx, key, &pod)
		if err == nil {
			pod.Spec.Hostname = "a"
			if err := c.Update(ctx, &pod); err != nil {
				klog.ErrorS(err, "Updating")
			}
		}
		if err == nil {
			return nil // want `the attempt ends without the error of its write`
		}
		time.Sleep(time.Second)
	}
	return context.DeadlineExceeded
}

func RecursionWithoutALimitDropsItsResult(ctx context.Context, c client.Client, key client.ObjectKey) error {
	err := touch(ctx, c, key)
	if apierrors.IsConflict(err) {
		RecursionWithoutALimitDropsItsResult(ctx, c, key) // want `the result of .RecursionWithoutALimitDropsItsResult. is dropped`
	}
	return err
}
