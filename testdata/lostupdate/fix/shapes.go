package fix

import (
	"context"
	"slices"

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
		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{}) // want "lostupdate"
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
		return o.c.Update(ctx, fresh) // want "lostupdate"
	})
}

// No fix: after a failed read, the guard would take the unsent change for stored.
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
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "lostupdate"
		if apierrors.IsConflict(err) {
			if fresh, getErr := o.api.Get(ctx, name, metav1.GetOptions{}); getErr == nil {
				cm = fresh
			}
		}
		return err
	})
}
