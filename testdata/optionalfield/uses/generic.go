package uses

import corev1 "k8s.io/api/core/v1"

// A type parameter with one struct in its set is that struct.
func GivenToAHandler[T corev1.Pod](pod *T, handle func(*T)) {
	handle(pod)
}
