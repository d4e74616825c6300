package crosspackage

import (
	"context"

	"example.com/testdata/crosspackage/service"
)

func ChangeCached(ctx context.Context, nodes service.Nodes, name string) error {
	node, err := service.Cached(nodes, name)
	if err != nil {
		return err
	}
	service.Cordon(node)
	return service.Write(ctx, nodes, node)
}
