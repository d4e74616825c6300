// Package example stores the server's answer in one variable and sends another.
// The object that is sent is never read again.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

func MarkEvicted(ctx context.Context, pods typedcore.PodInterface, pod *corev1.Pod) (*corev1.Pod, error) {
	draft := pod.DeepCopy()
	draft.Status.Reason = "Evicted"
	var stored *corev1.Pod
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		stored, err = pods.UpdateStatus(ctx, draft, metav1.UpdateOptions{}) // want `.draft. is sent again after a conflict without being re-read`
		return
	})
	return stored, err
}
