package crosspackage

import (
	"context"

	"example.com/testdata/crosspackage/service"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
)

func ReadEachTime(ctx context.Context, nodes service.Nodes, name string) error {
	return service.Persist(func() error {
		node, err := service.Read(ctx, nodes, name)
		if err != nil {
			return err
		}
		service.Cordon(node)
		return service.Write(ctx, nodes, node)
	})
}

func ChangeCopy(ctx context.Context, nodes service.Nodes, name string) error {
	node, err := service.Cached(nodes, name)
	if err != nil {
		return err
	}
	node = node.DeepCopy()
	service.Cordon(node)
	return service.WriteFlat(ctx, nodes, node)
}

func WeighCached(nodes service.Nodes, weights map[string]int) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		node := obj.(*corev1.Node)
		if _, err := service.Cached(nodes, node.Name); err == nil {
			weights[node.Name] = service.Weight("1")
		}
	}}
}
