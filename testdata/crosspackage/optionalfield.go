package crosspackage

import (
	"context"

	"example.com/testdata/crosspackage/service"
)

func FirstTaint(ctx context.Context, nodes service.Nodes, name string) (string, error) {
	node, err := service.Read(ctx, nodes, name)
	if err != nil {
		return "", err
	}
	return node.Spec.Taints[0].Key, nil
}
