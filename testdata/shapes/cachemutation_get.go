package shapes

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
)

func MarkDrained(ctx context.Context, api typedcore.NodeInterface, lister corelisters.NodeLister, name string) error {
	node, err := lister.Get(name)
	if err != nil {
		return err
	}
	node.Labels["example.com/drained"] = "true"
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}
