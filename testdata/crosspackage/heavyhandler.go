package crosspackage

import (
	"context"

	"example.com/testdata/crosspackage/service"
	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/cache"
)

func WriteInline(ctx context.Context, nodes service.Nodes) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		node := obj.(*corev1.Node)
		utilruntime.HandleError(service.Write(ctx, nodes, node))
	}}
}
