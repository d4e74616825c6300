// Package labels is known to its importers by its summaries.
package labels

import (
	"os"

	corev1 "k8s.io/api/core/v1"
)

var count int

func Set(pod *corev1.Pod, key string) { pod.Labels[key] = "true" }

func Of(pod *corev1.Pod) map[string]string { return pod.Labels }

func Count() { count++ }

func Save(pod *corev1.Pod) error { return os.WriteFile(pod.Name, nil, 0o600) }
