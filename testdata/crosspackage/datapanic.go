package crosspackage

import (
	"example.com/testdata/crosspackage/service"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
)

func WeighAnnotation(weights map[string]int) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		node := obj.(*corev1.Node)
		weights[node.Name] = service.Weight(node.Annotations["example.com/weight"])
	}}
}
