package fix

import (
	"context"
	"errors"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file has no golden: a fix could lose a write in each of these.

func NoChangeInSight(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "staleretry"
}

func pauseAndStamp(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	dep.Spec.Paused = true
	return callerChangesToo(ctx, c, dep)
}

func callerChangesToo(ctx context.Context, c client.Client, dep *appsv1.Deployment) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		metav1.SetMetaDataLabel(&dep.ObjectMeta, "example.com/seen", "true")
		return c.Update(ctx, dep) // want "staleretry"
	})
}

func changeCallsServer(ctx context.Context, c client.Client, key client.ObjectKey, fill func(context.Context, *corev1.Secret) error) error {
	secret := &corev1.Secret{}
	if err := c.Get(ctx, key, secret); err != nil {
		return err
	}
	if err := fill(ctx, secret); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, secret) }) // want "staleretry"
}

func changeAfterClosure(ctx context.Context, c client.Client, key client.ObjectKey) error {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	save := func() error { return c.Update(ctx, dep) } // want "staleretry"
	dep.Spec.Paused = true
	return retry.RetryOnConflict(retry.DefaultRetry, save)
}

func changeCountsOutside(ctx context.Context, c client.Client, key client.ObjectKey, total *int32) error {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	*total += dep.Status.Replicas
	dep.Spec.MinReadySeconds = *total
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "staleretry"
}

func operandChangesMeanwhile(ctx context.Context, c client.Client, key client.ObjectKey, seconds int32) (int32, error) {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return 0, err
	}
	dep.Spec.MinReadySeconds = seconds
	seconds *= 2
	return seconds, retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "staleretry"
}

func operandHiddenInLoop(ctx context.Context, c client.Client, key client.ObjectKey, n int32) error {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	dep.Spec.MinReadySeconds = n
	for n := int32(0); n < 3; n++ {
		if err := c.Update(ctx, dep); !apierrors.IsConflict(err) { // want "staleretry"
			return err
		}
	}
	return errors.New("the deployment keeps changing")
}

func switchDecides(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	switch pod.Status.Phase {
	case corev1.PodPending:
		pod.Status.Phase = corev1.PodFailed
		return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Status().Update(ctx, pod) }) // want "staleretry"
	}
	return nil
}

func mapFromOlderCopy(ctx context.Context, c client.Client, old *corev1.ConfigMap) error {
	cm := &corev1.ConfigMap{}
	if err := c.Get(ctx, client.ObjectKeyFromObject(old), cm); err != nil {
		return err
	}
	cm.Data = old.Data
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, cm) }) // want "staleretry"
}

func ReturnWouldKeepLock(ctx context.Context, c client.Client, mu *sync.Mutex, dep *appsv1.Deployment) (err error) {
	mu.Lock()
	dep.Spec.Paused = true
	for range 3 {
		if err = c.Update(ctx, dep); !apierrors.IsConflict(err) { // want "staleretry"
			break
		}
	}
	mu.Unlock()
	return err
}

func changeThroughEarlierPointer(ctx context.Context, c client.Client, key client.ObjectKey) error {
	dep := &appsv1.Deployment{}
	spec := &dep.Spec
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	spec.Paused = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "staleretry"
}

func changeThroughEarlierClosure(ctx context.Context, c client.Client, key client.ObjectKey) error {
	dep := &appsv1.Deployment{}
	pause := func() { dep.Spec.Paused = true }
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	pause()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "staleretry"
}

func BaseFromCaller(ctx context.Context, c client.Client, base, dep *appsv1.Deployment) error {
	dep.Spec.Paused = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Patch(ctx, dep, client.MergeFromWithOptions(base, client.MergeFromWithOptimisticLock{})) // want "staleretry"
	})
}
