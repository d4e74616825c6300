package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func ownersAnd(pod *corev1.Pod, owner metav1.OwnerReference) []metav1.OwnerReference {
	return append(pod.OwnerReferences, owner)
}

func setOwners(pod *corev1.Pod, owners []metav1.OwnerReference) { pod.SetOwnerReferences(owners) }

func OldListThroughHelpers(ctx context.Context, c client.Client, pod *corev1.Pod, owner metav1.OwnerReference) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := &corev1.Pod{}
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), live); err != nil {
			return err
		}
		setOwners(live, ownersAnd(pod, owner))
		return c.Update(ctx, live) // want `.live. is sent with a map or list taken from an earlier read`
	})
}

func FreshListThroughHelpers(ctx context.Context, c client.Client, pod *corev1.Pod, owner metav1.OwnerReference) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := &corev1.Pod{}
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), live); err != nil {
			return err
		}
		setOwners(live, ownersAnd(live, owner))
		return c.Update(ctx, live)
	})
}
