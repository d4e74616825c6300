package shapes

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Evicted(ctx context.Context, pods typedcore.PodInterface, name string) error {
	pod, err := pods.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	pod.Status.Reason = "Evicted"
	_, err = pods.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}
