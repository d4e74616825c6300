package shapes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Pin(ctx context.Context, api client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := api.Get(ctx, key, pod); err != nil {
		return err
	}
	pod.Spec.Tolerations = nil
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := api.Get(ctx, key, pod); err != nil {
			return err
		}
		return api.Update(ctx, pod)
	})
}
