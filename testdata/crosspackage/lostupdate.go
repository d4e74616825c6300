package crosspackage

import (
	"context"

	"example.com/testdata/crosspackage/service"
)

func BorrowVersion(ctx context.Context, nodes service.Nodes, name string) error {
	node, err := service.Read(ctx, nodes, name)
	if err != nil {
		return err
	}
	service.Cordon(node)
	return service.Persist(func() error {
		live, err := service.Read(ctx, nodes, name)
		if err != nil {
			return err
		}
		node.ResourceVersion = live.ResourceVersion
		return service.Write(ctx, nodes, node)
	})
}
