package none

import (
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestDirectoryIsMade(t *testing.T) {
	pod := &corev1.Pod{}
	pod.Name = t.TempDir() + "/web"
	isTested(pod)
	if _, err := os.Stat(pod.Name); err != nil {
		t.Error(err)
	}
}
