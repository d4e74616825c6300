package shapes

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
)

func MarkCopyDrained(ctx context.Context, api typedcore.NodeInterface, lister corelisters.NodeLister, name string) error {
	node, err := lister.Get(name)
	if err != nil {
		return err
	}
	node = node.DeepCopy()
	node.Labels["example.com/drained"] = "true"
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func CordonCopies(ctx context.Context, api typedcore.NodeInterface, lister corelisters.NodeLister) error {
	nodes, err := lister.List(labels.Everything())
	if err != nil {
		return err
	}
	for _, node := range nodes {
		node = node.DeepCopy()
		node.Spec.Unschedulable = true
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	return nil
}
