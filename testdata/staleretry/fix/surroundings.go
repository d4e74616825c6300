package fix

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func returnsWhatWasStored(ctx context.Context, api typedcore.NodeInterface, name string) (*corev1.Node, error) {
	var stored *corev1.Node
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	node.Spec.Unschedulable = true
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		stored, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	return stored, err
}

// A failed read inside the retry would return the fallback.
func returnsFallback(ctx context.Context, api typedcore.NodeInterface, fallback *corev1.Node) (*corev1.Node, error) {
	var stored *corev1.Node
	stored = fallback
	node, err := api.Get(ctx, fallback.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	node.Spec.Unschedulable = true
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		stored, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	return stored, err
}

func pollsForSomeItems(ctx context.Context, api typedcore.NodeInterface) error {
	list, err := api.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for i := range list.Items {
		node := &list.Items[i]
		if node.Labels["pool"] != "old" {
			continue
		}
		node.Spec.Unschedulable = true
		err := wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
			_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
			if apierrors.IsConflict(err) {
				return false, nil
			}
			return true, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type nodeSource interface {
	node(ctx context.Context, name string) (*corev1.Node, error)
}

type liveNodes struct{ api typedcore.NodeInterface }

func (l liveNodes) node(ctx context.Context, name string) (*corev1.Node, error) {
	return l.api.Get(ctx, name, metav1.GetOptions{})
}

type pluggedNodes struct {
	liveNodes
	observe func(verb string)
}

func (p pluggedNodes) node(ctx context.Context, name string) (*corev1.Node, error) {
	p.observe("get")
	return p.liveNodes.node(ctx, name)
}

var nodeSources = []nodeSource{liveNodes{}, pluggedNodes{}}

func readsThroughUnknownCode(ctx context.Context, source nodeSource, api typedcore.NodeInterface, name string) error {
	node, err := source.node(ctx, name)
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func asksForItsClient(ctx context.Context, connect func() client.Client, key client.ObjectKey) error {
	node := &corev1.Node{}
	if err := connect().Get(ctx, key, node); err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return connect().Update(ctx, node) // want "is sent again"
	})
}
