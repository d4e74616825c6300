package crosspackage

import (
	"context"

	"example.com/testdata/crosspackage/service"
)

func HideConflict(ctx context.Context, nodes service.Nodes, name string) error {
	return service.Persist(func() error {
		node, err := service.Read(ctx, nodes, name)
		if err != nil {
			return err
		}
		service.Cordon(node)
		return service.WriteFlat(ctx, nodes, node)
	})
}
