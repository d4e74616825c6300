package shapes

import (
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
)

func SpareMemory(lister corelisters.NodeLister) (int64, error) {
	nodes, err := lister.List(labels.Everything())
	if err != nil {
		return 0, err
	}
	var total int64
	for _, node := range nodes {
		spare := resource.MustParse(node.Annotations["example.com/spare"])
		total += spare.Value()
	}
	return total, nil
}
