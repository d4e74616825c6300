package fix

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
)

func recursesWithNamedError(ctx context.Context, api typedcore.NodeInterface, name string) (err error) {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return
	}
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		return recursesWithNamedError(ctx, api, name) // want "no attempt limit"
	}
	return
}

func recursesWithNamedResults(ctx context.Context, api typedcore.NodeInterface, name string) (stored *corev1.Node, err error) {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return
	}
	node.Spec.Unschedulable = true
	stored, err = api.Update(ctx, node, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		return recursesWithNamedResults(ctx, api, name) // want "no attempt limit"
	}
	return
}

func recursesInSwitch(ctx context.Context, api typedcore.NodeInterface, name string) error {
	err := drainOnce(ctx, api, name)
	switch {
	case err == nil:
		klog.InfoS("Drained", "node", name)
	case apierrors.IsConflict(err):
		time.Sleep(time.Second)
		recursesInSwitch(ctx, api, name) // want "no attempt limit"
	default:
		return err
	}
	return nil
}

func recursesAndChecks(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		if err := recursesAndChecks(ctx, api, name); err != nil { // want "no attempt limit"
			return err
		}
		return nil
	}
	return err
}

func recursesAndWraps(ctx context.Context, api typedcore.NodeInterface, name string) error {
	err := drainOnce(ctx, api, name)
	if apierrors.IsConflict(err) {
		err = recursesAndWraps(ctx, api, name) // want "no attempt limit"
	}
	if err != nil {
		return fmt.Errorf("draining %s: %w", name, err)
	}
	return nil
}
