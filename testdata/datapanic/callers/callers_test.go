package callers

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func inTest(cm *corev1.ConfigMap) []resource.Quantity {
	return []resource.Quantity{resource.MustParse(cm.Data["limit"]), onlyConstants(cm.Data["limit"])}
}
