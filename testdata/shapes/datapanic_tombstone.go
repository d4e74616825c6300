package shapes

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

func WatchDepartures(informer cache.SharedIndexInformer, queue workqueue.TypedRateLimitingInterface[string]) error {
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		DeleteFunc: func(obj any) {
			pod := obj.(*corev1.Pod)
			queue.Add(pod.Spec.NodeName)
		},
	})
	return err
}
