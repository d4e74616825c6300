// Package trailing has handlers whose remaining statements cannot follow the work into a queue.
package trailing

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

func goesOnAfterFailure(ctx context.Context, informer cache.SharedInformer, secrets typedcore.SecretInterface) cache.InformerSynced {
	known := map[string]bool{}
	registration, _ := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		pod := obj.(*corev1.Pod)
		if _, err := secrets.Patch(ctx, pod.Name, "", nil, metav1.PatchOptions{}); err != nil { // want `writes .*SecretInterface.Patch`
			klog.ErrorS(err, "Marking the secret")
		}
		known[pod.Name] = true
	}})
	return registration.HasSynced
}

func stopsAfterFailure(ctx context.Context, informer cache.SharedInformer, secrets typedcore.SecretInterface) cache.InformerSynced {
	marked := map[string]bool{}
	registration, _ := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		pod := obj.(*corev1.Pod)
		if _, err := secrets.Patch(ctx, pod.Name, "", nil, metav1.PatchOptions{}); err != nil { // want `writes .*SecretInterface.Patch`
			return
		}
		marked[pod.Name] = true
	}})
	return registration.HasSynced
}
