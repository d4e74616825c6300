package shapes

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

func SpareStorage(lister corelisters.NodeLister) (int64, error) {
	nodes, err := lister.List(labels.Everything())
	if err != nil {
		return 0, err
	}
	var total int64
	for _, node := range nodes {
		spare := resource.MustParse(fmt.Sprintf("%dGi", len(node.Status.VolumesInUse)))
		total += spare.Value()
	}
	return total, nil
}

func WatchArrivals(informer cache.SharedIndexInformer, queue workqueue.TypedRateLimitingInterface[string]) error {
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) {
			pod := obj.(*corev1.Pod)
			queue.Add(pod.Spec.NodeName)
		},
	})
	return err
}
