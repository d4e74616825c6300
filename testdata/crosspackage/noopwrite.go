package crosspackage

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"example.com/testdata/crosspackage/service"
)

func DropStatus(ctx context.Context, nodes service.Nodes, name string) error {
	node, err := service.Read(ctx, nodes, name)
	if err != nil {
		return err
	}
	node.Status.Phase = corev1.NodeTerminated
	return service.Write(ctx, nodes, node)
}
