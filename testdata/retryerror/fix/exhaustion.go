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
	"k8s.io/klog/v2"
)

func ReportsByBool(ctx context.Context, api typedcore.NodeInterface, name string) bool {
	for range 3 {
		err := cordon(ctx, api, name)
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) {
			return false
		}
	}
	return true // want "run out"
}

func LogsAndReportsByBool(ctx context.Context, api typedcore.NodeInterface, name string) bool {
	for range 3 {
		err := cordon(ctx, api, name)
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) {
			return false
		}
	}
	klog.InfoS("Cordoned", "node", name)
	return true // want "run out"
}

func TestsTheReadsError(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node, drain func(string)) {
	name := node.Name
	var err error
	for range 5 {
		node.Spec.Unschedulable = true
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); err == nil {
			break
		}
		if node, err = api.Get(ctx, name, metav1.GetOptions{}); err != nil {
			break
		}
	}
	if err != nil { // want "finds no error"
		klog.ErrorS(err, "Cannot cordon", "node", name)
		return
	}
	drain(name)
}

func TestsTheHiddenError(ctx context.Context, api typedcore.NodeInterface, name string, drain func(string)) {
	var err error
	for range 5 {
		if err := cordon(ctx, api, name); err == nil {
			break
		}
	}
	if err != nil { // want "finds no error"
		klog.ErrorS(err, "Cannot cordon", "node", name)
		return
	}
	drain(name)
}

func TwoBackoffsWithoutSteps(ctx context.Context, api typedcore.NodeInterface, name string, patient bool) error {
	backoff := wait.Backoff{Duration: time.Millisecond}
	if patient {
		backoff = wait.Backoff{Duration: time.Second}
	}
	return retry.RetryOnConflict(backoff, func() error { return cordon(ctx, api, name) }) // want "no Steps"
}
