package shared

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

func podHandlers(ctx context.Context, pods typedcore.PodInterface) cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if _, err := pods.Update(ctx, obj.(*corev1.Pod), metav1.UpdateOptions{}); err != nil { // want `writes .*PodInterface.Update`
			klog.ErrorS(err, "Updating the pod")
		}
	}}
}
