package fix

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type operator struct {
	kube kubernetes.Interface
	api  typedcore.ConfigMapInterface
	c    client.Client
}

func (o *operator) guardBeforeSecondWrite(ctx context.Context, name string) error {
	nodes := o.kube.CoreV1().Nodes()
	node, err := nodes.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if node.Labels["protected"] == "true" {
		return nil
	}
	node.Spec.Unschedulable = true
	_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		node, err = nodes.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{}) // want "without the change"
	}
	return err
}

func (o *operator) ChangeLeavesCallersObject(ctx context.Context, name string, cm *corev1.ConfigMap) error {
	if err := o.c.Get(ctx, client.ObjectKey{Name: name}, cm); err != nil {
		return err
	}
	cm.Data["a"] = "b"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		fresh := &corev1.ConfigMap{}
		if err := o.c.Get(ctx, client.ObjectKey{Name: name}, fresh); err != nil {
			return err
		}
		fresh.Data = cm.Data
		return o.c.Update(ctx, fresh) // want "taken from an earlier read"
	})
}

// The change is copied: if it moved, the guard would after a failed read take the unsent change for stored.
func (o *operator) guardMeetsOwnChange(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if slices.Contains(cm.Finalizers, "a") {
		return nil
	}
	cm.Finalizers = append(cm.Finalizers, "a")
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "without the change"
		if apierrors.IsConflict(err) {
			if fresh, getErr := o.api.Get(ctx, name, metav1.GetOptions{}); getErr == nil {
				cm = fresh
			}
		}
		return err
	})
}

func AppendWouldRepeat(ctx context.Context, c client.Client, node *corev1.Node) error {
	node.Finalizers = append(node.Finalizers, "example.com/hold")
	return retry.OnError(retry.DefaultRetry, func(error) bool { return true }, func() error {
		err := c.Update(ctx, node) // want "without the change"
		if apierrors.IsConflict(err) {
			if err := c.Get(ctx, client.ObjectKeyFromObject(node), node); err != nil {
				return err
			}
		}
		return err
	})
}

func RollsBack(ctx context.Context, api typedcore.NodeInterface, name string, tryOut func(string) error) error {
	snapshot, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if tryOut(name) == nil {
		return nil
	}
	snapshot.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		snapshot.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, snapshot, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	})
}

func HasNoErrorToReturn(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) {
	node.Spec.Unschedulable = true
	for range 3 {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "without the change"
		if !apierrors.IsConflict(err) {
			return
		}
		if node, err = api.Get(ctx, node.Name, metav1.GetOptions{}); err != nil {
			return
		}
	}
}

func ClaimsGeneration(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	dep.Status.ObservedGeneration = dep.Generation
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(dep), dep); err != nil {
			return err
		}
		return c.Status().Update(ctx, dep) // want "without the change"
	})
}
