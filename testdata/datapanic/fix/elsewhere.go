package fix

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

var Handler = cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) { handlerElsewhere(obj) }}

func Elsewhere(pod *corev1.Pod) error {
	klog.Info(usedElsewhere(pod))
	return nil
}

func Place(pod *corev1.Pod) error {
	zone := mustZone(pod)
	klog.Info(zone, mustRank(pod.Labels["weight"]))
	return nil
}
