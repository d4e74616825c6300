package fix

import (
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// None of this makes a fix unsafe.

func eventAfterFailure(ctx context.Context, c client.Client, events record.EventRecorder, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	pod.Status.Reason = "Drained"
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Status().Update(ctx, pod) // want "is sent again"
	})
	if err != nil {
		events.Event(pod, corev1.EventTypeWarning, "NotDrained", err.Error())
	}
	return err
}

func pauseEndsWithContext(ctx context.Context, api typedcore.PodInterface, name string, dropped map[string]bool) error {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for key := range maps.Keys(dropped) {
		delete(pod.Labels, key)
	}
	for range 5 {
		_, err = api.Update(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
		if !apierrors.IsConflict(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait.Jitter(time.Second, 0.5)):
		}
	}
	return err
}

func ownerByClientsScheme(ctx context.Context, c client.Client, key client.ObjectKey, owner *corev1.Service) error {
	cm := &corev1.ConfigMap{}
	if err := c.Get(ctx, key, cm); err != nil {
		return err
	}
	if err := controllerutil.SetControllerReference(owner, cm, c.Scheme()); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Update(ctx, cm) // want "is sent again"
	})
}
