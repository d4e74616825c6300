// Package fix holds retries without a limit and, in goldens, what the fixes make of them.
package fix

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func loop(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for { // want "no attempt limit"
		// Start from what is stored.
		var node corev1.Node
		if err := c.Get(ctx, key, &node); err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if err := c.Update(ctx, &node); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func loopWithResultAndPause(ctx context.Context, api typedcore.NodeInterface, name string) (*corev1.Node, error) {
	for try := 1; ; try++ { // want "no attempt limit"
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		node.Spec.Unschedulable = true
		node, err = api.Update(ctx, node, metav1.UpdateOptions{})
		switch {
		case err == nil:
			return node, nil
		case !apierrors.IsConflict(err):
			return nil, fmt.Errorf("cordoning %s: %w", name, err)
		}
		klog.InfoS("Node changed", "try", try)
		time.Sleep(2 * time.Second)
	}
}

func codeAfterLoop(ctx context.Context, api typedcore.NodeInterface, name string) (int, error) {
	for { // want "no attempt limit"
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return 0, err
		}
		node.Spec.Unschedulable = true
		_, err = api.Update(ctx, node, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err) {
			continue
		}
		if err != nil {
			return 0, err
		}
		break
	}
	klog.InfoS("Cordoned", "node", name)
	return 1, nil
}

func everyErrorInWorker(ctx context.Context, api typedcore.NodeInterface, name string) {
	for { // want "no attempt limit"
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			time.Sleep(time.Second)
			continue
		}
		node.Spec.Unschedulable = true
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}

func ReadAfterConflict(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	for { // want "no attempt limit"
		node.Spec.Unschedulable = true
		_, err := api.Update(ctx, node, metav1.UpdateOptions{})
		if !apierrors.IsConflict(err) {
			return err
		}
		if node, err = api.Get(ctx, node.Name, metav1.GetOptions{}); err != nil {
			return err
		}
	}
}

func jumpBack(ctx context.Context, c client.Client, key client.ObjectKey) error {
	klog.InfoS("Cordoning", "node", key)
top: // want "no attempt limit"
	var node corev1.Node
	if err := c.Get(ctx, key, &node); err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	if err := c.Update(ctx, &node); err != nil {
		if apierrors.IsConflict(err) {
			goto top
		}
		return err
	}
	return nil
}

func recursion(ctx context.Context, api typedcore.NodeInterface, name string) error {
	// Read it anew each time.
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
		time.Sleep(500 * time.Millisecond)
		return recursion(ctx, api, name) // want "no attempt limit"
	}
	return err
}

func RecursionWithFreshArgument(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	_, err := api.Update(ctx, node, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		latest, readErr := api.Get(ctx, node.Name, metav1.GetOptions{})
		if readErr != nil {
			return readErr
		}
		return RecursionWithFreshArgument(ctx, api, latest) // want "no attempt limit"
	}
	return err
}

func budgetNeverSpent(ctx context.Context, api typedcore.NodeInterface, name string, budget int) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) && budget > 0 {
		return budgetNeverSpent(ctx, api, name, budget) // want "no attempt limit"
	}
	return err
}

func recursiveClosure(ctx context.Context, api typedcore.NodeInterface, name string) error {
	var try func() error
	try = func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
			return try() // want "no attempt limit"
		}
		return err
	}
	return try()
}

func endlessPoller(api typedcore.NodeInterface, name string) error {
	return wait.PollUntilContextCancel(context.Background(), time.Second, true, func(ctx context.Context) (bool, error) { // want "no attempt limit"
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		node.Spec.Unschedulable = true
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}

func bareReturns(ctx context.Context, api typedcore.NodeInterface, name string) (node *corev1.Node, err error) {
	for { // want "no attempt limit"
		if node, err = api.Get(ctx, name, metav1.GetOptions{}); err != nil {
			return
		}
		node.Spec.Unschedulable = true
		if node, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return
		}
	}
}

func breakThenReturn(ctx context.Context, c client.Client, node *corev1.Node) error {
	var err error
	for { // want "no attempt limit"
		if err = c.Get(ctx, client.ObjectKeyFromObject(node), node); err != nil {
			break
		}
		node.Spec.Unschedulable = true
		if err = c.Update(ctx, node); !apierrors.IsConflict(err) {
			break
		}
	}
	return err
}

func recursionWithoutResult(ctx context.Context, api typedcore.NodeInterface, name string) {
	if err := cordon(ctx, api, name); apierrors.IsConflict(err) {
		recursionWithoutResult(ctx, api, name) // want "no attempt limit"
		return
	}
	klog.InfoS("Done", "node", name)
}
