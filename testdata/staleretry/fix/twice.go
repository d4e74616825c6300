package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedapps "k8s.io/client-go/kubernetes/typed/apps/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/retry"
)

func togglesAfterAnyError(ctx context.Context, api typedapps.DeploymentInterface, name string) error {
	dep, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	dep.Spec.Paused = !dep.Spec.Paused
	for range 3 {
		if _, err = api.Update(ctx, dep, metav1.UpdateOptions{}); err == nil { // want "is sent again"
			break
		}
	}
	return err
}

func togglesAfterConflictsOnly(ctx context.Context, api typedapps.DeploymentInterface, name string) error {
	dep, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	dep.Spec.Paused = !dep.Spec.Paused
	for range 3 {
		if _, err = api.Update(ctx, dep, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			break
		}
	}
	return err
}

func countsWhenThrottled(ctx context.Context, api typedapps.DeploymentInterface, name string) error {
	dep, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	dep.Spec.MinReadySeconds += 5
	refused := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err) }
	return retry.OnError(retry.DefaultRetry, refused, func() error {
		_, err := api.Update(ctx, dep, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func eventTellsOfChange(ctx context.Context, api typedcore.NodeInterface, recorder record.EventRecorder, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.ProviderID = "local"
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	recorder.Eventf(node, "Normal", "Assigned", "asked for %s", node.Spec.ProviderID)
	return err
}

func copyWouldUndoRead(ctx context.Context, api typedcore.NodeInterface, old *corev1.Node) error {
	var node *corev1.Node
	if node = old.DeepCopy(); node.Spec.Unschedulable {
		return nil
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func labelIfNew(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	if node.Labels["retired"] != "" {
		return nil
	}
	return callerTestsAnotherKey(ctx, api, node)
}

func callerTestsAnotherKey(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	node.Labels["zone"] = "a"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}
