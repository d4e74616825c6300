package fix

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func drainOnce(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func retriesThrottlingToo(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		err := drainOnce(ctx, api, name)
		if apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err) {
			klog.InfoS("Trying again", "node", name)
			time.Sleep(time.Second)
			continue
		}
		return err
	}
}

func leavesUnlessRetriable(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		if err := drainOnce(ctx, api, name); !apierrors.IsConflict(err) && !apierrors.IsServerTimeout(err) {
			return err
		}
	}
}

func hasAResultToo(ctx context.Context, api typedcore.NodeInterface, name string) (reconcile.Result, error) {
	for { // want "no attempt limit"
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return reconcile.Result{}, err
		}
		node.Spec.Unschedulable = true
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return reconcile.Result{}, err
		}
	}
}

func breaksOnSuccess(ctx context.Context, api typedcore.NodeInterface, name string) (string, error) {
	for { // want "no attempt limit"
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return "", err
		}
		if node.Spec.Unschedulable {
			break
		}
		node.Spec.Unschedulable = true
		_, err = api.Update(ctx, node, metav1.UpdateOptions{})
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) {
			return "", err
		}
	}
	return "cordoned", nil
}

func breaksUnlessConflict(ctx context.Context, api typedcore.NodeInterface, name string) error {
	var err error
	for { // want "no attempt limit"
		if err = drainOnce(ctx, api, name); !apierrors.IsConflict(err) {
			break
		}
	}
	if err != nil {
		return err
	}
	klog.InfoS("Cordoned", "node", name)
	return nil
}

func pollAndChange(ctx context.Context, api typedcore.NodeInterface, name string, change func(*corev1.Node)) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		change(node)
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}

func pollsInTheSameFile(api typedcore.NodeInterface, name string) error {
	return pollAndCordon(context.TODO(), api, name) // want "no attempt limit"
}

func pollAndCordon(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		if err := drainOnce(ctx, api, name); !apierrors.IsConflict(err) {
			return true, err
		}
		return false, nil
	})
}

func pollAndDrain(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		if err := drainOnce(ctx, api, name); !apierrors.IsConflict(err) {
			return true, err
		}
		return false, nil
	})
}
