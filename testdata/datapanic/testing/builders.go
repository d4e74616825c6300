// Package testing builds objects for tests, so its functions have no caller that runs for long.
package testing

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func WithLimitFromLabel(pod *corev1.Pod) *corev1.Pod {
	pod.Spec.Overhead = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(pod.Labels["cpu"])}
	return pod
}
