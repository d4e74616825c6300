package fix

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestPanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	_, _ = PanicIsTested(&corev1.Pod{})
}

func TestNoPanic(t *testing.T) {
	defer func() {
		if r := recover(); r != nil {
			t.Error(r)
		}
	}()
	_, _ = PanicIsRuledOut(&corev1.Pod{})
}

func TestHelpers(t *testing.T) {
	t.Run("zone", func(t *testing.T) {
		if zone := mustZone(&corev1.Pod{}); zone != "east" {
			t.Error(zone)
		}
	})
	rank := mustRank("3")
	if rank != 3 {
		t.Error(rank)
	}
}

func zoned(pod *corev1.Pod) *corev1.Pod {
	pod.Name = mustZone(pod)
	return pod
}
