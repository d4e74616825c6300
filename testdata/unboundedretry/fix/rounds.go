package fix

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func tickBeforeWrite(ctx context.Context, c client.Client, key client.ObjectKey, ticks <-chan time.Time) error {
	for { // want "retries a conflict"
		<-ticks
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodFailed
		if err := c.Status().Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func tickInHead(ctx context.Context, c client.Client, key client.ObjectKey, ticks <-chan time.Time) error {
	for range ticks { // want "retries a conflict"
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodFailed
		if err := c.Status().Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil
}

func sleepInPost(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for ; ; time.Sleep(time.Minute) { // want "retries a conflict"
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodFailed
		if err := c.Status().Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func waitsForPhase(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for { // want "retries a conflict"
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		if pod.Status.Phase != corev1.PodPending {
			continue
		}
		pod.Status.Phase = corev1.PodFailed
		if err := c.Status().Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func checkVersion(pod *corev1.Pod, generation int64) error {
	if pod.Generation != generation {
		return apierrors.NewConflict(corev1.Resource("pods"), pod.Name, errors.New("changed"))
	}
	return nil
}

func guardMakesConflictInHelper(ctx context.Context, c client.Client, key client.ObjectKey, g int64) error {
	for { // want "retries a conflict"
		pod := &corev1.Pod{}
		if err := c.Get(ctx, key, pod); err != nil {
			return err
		}
		if err := checkVersion(pod, g); err != nil {
			return err
		}
		pod.Status.Phase = corev1.PodFailed
		if err := c.Status().Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
	}
}
