package mixed

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

func quotaHandlers(quotas typedcore.ResourceQuotaInterface) cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(any) {
		Report(quotas) // want `Report → ResourceQuotaInterface.List`
	}}
}

func Report(quotas typedcore.ResourceQuotaInterface) {
	if all, err := quotas.List(context.TODO(), metav1.ListOptions{}); err == nil {
		klog.InfoS("Quotas", "count", len(all.Items))
	}
}
