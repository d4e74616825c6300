package fix

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Forget is no requeue.
func forgottenOnError(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	for { // want "RetryOnConflict"
		cm, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.Data["k"] = "v"
		if _, err = api.Update(ctx, cm, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func callerOfForgottenOnError(ctx context.Context, api typedcore.ConfigMapInterface, name string, q workqueue.TypedRateLimitingInterface[string]) {
	if err := forgottenOnError(ctx, api, name); err != nil {
		klog.ErrorS(err, "dropping")
		q.Forget(name)
	}
}

// The caller would not try again after the last conflict.
func terminalOnError(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	for { // want "RetryOnConflict"
		cm, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.Data["k"] = "v"
		if _, err = api.Update(ctx, cm, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func callerOfTerminalOnError(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	if err := terminalOnError(ctx, api, name); err != nil {
		return reconcile.TerminalError(err)
	}
	return nil
}

// The last conflict would pass for success.
func forgivesConflictAfterLoop(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	var err error
	for { // want "RetryOnConflict"
		var cm *corev1.ConfigMap
		if cm, err = api.Get(ctx, name, metav1.GetOptions{}); err != nil {
			break
		}
		cm.Data["k"] = "v"
		if _, err = api.Update(ctx, cm, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			break
		}
	}
	if apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// The last conflict gets its event too.
func warnsOfFailure(ctx context.Context, api typedcore.ConfigMapInterface, name string, rec record.EventRecorder) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		return warnsOfFailure(ctx, api, name, rec) // want "RetryOnConflict"
	}
	if err != nil {
		rec.Event(cm, "Warning", "Failed", "x")
		return err
	}
	return nil
}

// A number that decides whether to write at all is no budget.
func levelIsNoBudget(ctx context.Context, api typedcore.ConfigMapInterface, name string, level int) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if level > 0 {
		cm.Data["k"] = "v"
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			return levelIsNoBudget(ctx, api, name, level) // want "RetryOnConflict"
		}
	}
	return err
}

// The last conflict would be marked as a rejection.
func spentBudgetIsRejection(ctx context.Context, api typedcore.ConfigMapInterface, name string, n int) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) && n > 0 {
		return spentBudgetIsRejection(ctx, api, name, n) // want "RetryOnConflict"
	}
	if err != nil {
		return fmt.Errorf("%w: %v", errSpentBudgetIsRejection, err)
	}
	return nil
}

var errSpentBudgetIsRejection = errors.New("rejected")
