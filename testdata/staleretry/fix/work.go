package fix

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// In each of these, work that cannot be repeated lies between the read and the retry.

const finalizer = "example.com/cleanup"

func (o *operator) finalizerAroundCleanup(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cm := &corev1.ConfigMap{}
	if err := o.c.Get(ctx, req.NamespacedName, cm); err != nil {
		if apierrors.IsNotFound(err) {
			return ctrl.Result{}, nil
		}
		return ctrl.Result{}, err
	}
	if cm.DeletionTimestamp.IsZero() {
		if !controllerutil.ContainsFinalizer(cm, finalizer) {
			controllerutil.AddFinalizer(cm, finalizer)
			if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.c.Update(ctx, cm) }); err != nil { // want "is sent again"
				return ctrl.Result{}, err
			}
		}
	} else if controllerutil.ContainsFinalizer(cm, finalizer) {
		if err := o.cleanup(ctx, cm); err != nil {
			return ctrl.Result{}, err
		}
		controllerutil.RemoveFinalizer(cm, finalizer)
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.c.Update(ctx, cm) }); err != nil { // want "is sent again"
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}

func (o *operator) cleanup(ctx context.Context, cm *corev1.ConfigMap) error {
	return o.c.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(cm.Namespace), client.MatchingLabels{"owner": cm.Name})
}

func (o *operator) statusFromOtherObjects(ctx context.Context, name string) error {
	d := &appsv1.Deployment{}
	if err := o.c.Get(ctx, client.ObjectKey{Name: name}, d); err != nil {
		return err
	}
	n, err := o.count(ctx, d)
	if err != nil {
		return err
	}
	d.Status.Replicas = n
	d.Status.ObservedGeneration = d.Generation
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.c.Status().Update(ctx, d) }) // want "is sent again"
}

func (o *operator) count(ctx context.Context, d *appsv1.Deployment) (int32, error) {
	var pods corev1.PodList
	err := o.c.List(ctx, &pods, client.MatchingLabels(d.Spec.Selector.MatchLabels))
	return int32(len(pods.Items)), err
}

func (o *operator) workChangesObject(ctx context.Context, name string) error {
	d := &appsv1.Deployment{}
	if err := o.c.Get(ctx, client.ObjectKey{Name: name}, d); err != nil {
		return err
	}
	if err := o.observe(ctx, d); err != nil {
		return err
	}
	d.Status.ObservedGeneration = d.Generation
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.c.Status().Update(ctx, d) }) // want "is sent again"
}

func (o *operator) observe(ctx context.Context, d *appsv1.Deployment) error {
	st := &d.Status
	n, err := o.count(ctx, d)
	st.Replicas = n
	return err
}
