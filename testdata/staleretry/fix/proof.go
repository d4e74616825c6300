package fix

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
)

func changesInFirstRoundOnly(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for i := range 3 {
		if i == 0 {
			node.Spec.Unschedulable = true
		}
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			break
		}
	}
	return err
}

func flagOutlastsAttempt(ctx context.Context, api typedcore.NodeInterface, name string) (changed bool, err error) {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return false, err
	}
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if node.Spec.PodCIDR != "" {
			return nil
		}
		node.Spec.Unschedulable, changed = true, true
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	return changed, err
}

func pauseGrows(ctx context.Context, api typedcore.NodeInterface, name string) error {
	pause := time.Millisecond
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	for range 3 {
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			break
		}
		time.Sleep(pause)
		pause *= 2
	}
	return err
}

func guardProtectsIndex(ctx context.Context, api typedcore.NodeInterface, name string, ranges []string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if len(ranges) == 0 || node.Spec.PodCIDR != "" {
		return nil
	}
	first := ranges[0]
	node.Spec.PodCIDR = first
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func usesObjectAfterFailure(ctx context.Context, api typedcore.NodeInterface, name string, wanted map[string]bool) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	wanted[name] = node.Spec.Unschedulable
	return err
}

func callerAssertsType(ctx context.Context, api typedcore.NodeInterface, name string) error {
	err := wrapsRetryError(ctx, api, name)
	if status, ok := err.(*apierrors.StatusError); ok {
		klog.Info(status.ErrStatus.Code)
	}
	return err
}

func wrapsRetryError(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	if err != nil {
		return fmt.Errorf("cordoning: %w", err)
	}
	return nil
}

// The fix is unsafe for its change, so the read may as well move.
func onlyLogsFailures(ctx context.Context, api typedcore.NodeInterface, name string, change func(*corev1.Node)) {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		if apierrors.IsNotFound(err) {
			return
		}
		klog.ErrorS(err, "Getting the node")
		return
	}
	change(node)
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	if err != nil {
		klog.ErrorS(err, "Changing the node")
		return
	}
	klog.Info("done")
}

func guardErrorHasKind(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if node.Spec.PodCIDR == "" {
		return apierrors.NewNotFound(corev1.Resource("ranges"), name)
	}
	node.Spec.Unschedulable = true
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
