package shapes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func MarkRunning(ctx context.Context, api client.Client, pod *corev1.Pod) error {
	pod.Status.Phase = corev1.PodRunning
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return api.Status().Update(ctx, pod)
	})
}
