package crosspackage

import (
	"context"

	"example.com/testdata/crosspackage/service"
)

func ReadOnce(ctx context.Context, nodes service.Nodes, name string) error {
	node, err := service.Read(ctx, nodes, name)
	if err != nil {
		return err
	}
	service.Cordon(node)
	return service.Persist(func() error {
		return service.Write(ctx, nodes, node)
	})
}
