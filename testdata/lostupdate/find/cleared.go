package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func VersionClearedAfterAConflict(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	pod.Spec.Hostname = "a"
	err := c.Update(ctx, pod)
	if apierrors.IsConflict(err) {
		pod.ResourceVersion = ""
		err = c.Update(ctx, pod) // want `.pod. is sent with its old content and no resourceVersion`
	}
	return err
}

func VersionClearedToCreateAgain(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	pod.Spec.Hostname = "a"
	err := c.Update(ctx, pod)
	if apierrors.IsNotFound(err) {
		pod.ResourceVersion = ""
		err = c.Create(ctx, pod)
	}
	return err
}
