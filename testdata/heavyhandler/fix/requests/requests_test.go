package requests

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// A test of the answer alone holds no fix back.
func TestAnswer(t *testing.T) {
	if requests := new(reconciler).writesOwnKind(t.Context(), &corev1.Pod{}); len(requests) != 1 {
		t.Errorf("got %v", requests)
	}
}
