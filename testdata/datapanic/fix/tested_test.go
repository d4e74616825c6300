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
