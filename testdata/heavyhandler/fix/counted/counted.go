// Package counted has work of which each run counts, though it ignores the event.
package counted

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

func countsInObject(ctx context.Context, informer cache.SharedInformer, sets typedapps.StatefulSetInterface) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(any) {
		set, err := sets.Get(ctx, "workers", metav1.GetOptions{}) // want `reads .*StatefulSetInterface.Get`
		if err != nil {
			return
		}
		set.Status.Replicas++
		if _, err := sets.UpdateStatus(ctx, set, metav1.UpdateOptions{}); err != nil { // want `writes .*StatefulSetInterface.UpdateStatus`
			klog.ErrorS(err, "Cannot count")
		}
	}})
}
