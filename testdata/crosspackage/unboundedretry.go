package crosspackage

import (
	"context"

	"example.com/testdata/crosspackage/service"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func NeverGiveUp(ctx context.Context, nodes service.Nodes, name string) error {
	for {
		node, err := service.Read(ctx, nodes, name)
		if err != nil {
			return err
		}
		service.Cordon(node)
		if err := service.Write(ctx, nodes, node); !apierrors.IsConflict(err) {
			return err
		}
	}
}
