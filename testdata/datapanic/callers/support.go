package callers

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func ExpectLimit(t *testing.T, cm *corev1.ConfigMap) {
	if limit := resource.MustParse(cm.Data["limit"]); limit.IsZero() {
		t.Fatal("no limit")
	}
}
