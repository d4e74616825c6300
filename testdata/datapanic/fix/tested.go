package fix

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func PanicIsTested(pod *corev1.Pod) (resource.Quantity, error) {
	return resource.MustParse(pod.Labels["size"]), nil // want `is given cluster data`
}

func PanicIsRuledOut(pod *corev1.Pod) (resource.Quantity, error) {
	return resource.MustParse(pod.Labels["size"]), nil // want `is given cluster data`
}
