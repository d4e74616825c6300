package quota

import (
	corev1 "k8s.io/api/core/v1"

	"example.com/testdata/version1/plans"
)

func Tier(cm *corev1.ConfigMap) string {
	return plans.TierOf(cm.Data["plan"]) // recorded datapanic
}

func NextTier(cm *corev1.ConfigMap) string {
	return plans.TierOf(cm.Data["next-plan"]) // recorded datapanic
}

func Region(cm *corev1.ConfigMap) string {
	return plans.RegionOf(cm.Data["plan"]) // recorded datapanic
}
