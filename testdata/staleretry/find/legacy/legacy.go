// Package legacy has a client of the shape that client-go 0.16 generates.
package legacy

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

type PodInterface interface {
	Get(name string, options metav1.GetOptions) (*corev1.Pod, error)
	Update(*corev1.Pod) (*corev1.Pod, error)
}

func ReadOnce(api PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(pod) // want `.pod. is sent again`
		return err
	})
}

func ReadEachTime(api PodInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod, err := api.Get(name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		pod.Spec.Hostname = name
		_, err = api.Update(pod)
		return err
	})
}

// A Table is no client, although its method looks like one.
type Table interface {
	Update(*corev1.Pod) (*corev1.Pod, error)
}

func NotAClient(table Table, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := table.Update(pod)
		return err
	})
}
