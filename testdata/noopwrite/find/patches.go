package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func baseIsOtherName(ctx context.Context, c client.Client, node *corev1.Node) error {
	original := node
	node.Spec.Unschedulable = true
	return c.Patch(ctx, node, client.MergeFrom(original)) // want "compares `node` with itself"
}

func nameMovesToCopy(ctx context.Context, c client.Client, node *corev1.Node) error {
	original := node
	node = node.DeepCopy()
	node.Spec.Unschedulable = true
	return c.Patch(ctx, node, client.MergeFrom(original))
}

func copyIsChanged(ctx context.Context, c client.Client, node *corev1.Node) error {
	cordoned := node.DeepCopy()
	cordoned.Spec.Unschedulable = true
	return c.Patch(ctx, cordoned, client.MergeFrom(node))
}

func oneChangeBeforeBase(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	base := node.DeepCopy()
	node.Spec.Taints = nil
	return c.Patch(ctx, node, client.MergeFrom(base)) // want "copied after the change to `node.Spec.Unschedulable`"
}

func changeIsStoredBeforeBase(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	if err := c.Update(ctx, node); err != nil {
		return err
	}
	base := node.DeepCopy()
	node.Spec.Taints = nil
	return c.Patch(ctx, node, client.MergeFrom(base))
}

func baseIsChangedBack(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	base := node.DeepCopy()
	base.Spec.Unschedulable = false
	return c.Patch(ctx, node, client.MergeFrom(base))
}

func rawPatch(ctx context.Context, c client.Client, pod *corev1.Pod, text []byte) error {
	pod.Status.Message = "drained"
	return c.Patch(ctx, pod, client.RawPatch(types.MergePatchType, text))
}
