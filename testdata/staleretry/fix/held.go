package fix

import (
	"context"
	"errors"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// When the guard fails on a later attempt, the code after the retry must still run.

func guardBeforeLock(ctx context.Context, c client.Client, mu *sync.Mutex, key client.ObjectKey) error {
	d := &appsv1.Deployment{}
	if err := c.Get(ctx, key, d); err != nil {
		return err
	}
	if d.Spec.Paused {
		return nil
	}
	d.Spec.Paused = true
	mu.Lock()
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Update(ctx, d) // want "is sent again"
	})
	mu.Unlock()
	return err
}

func guardBeforeRotation(ctx context.Context, c client.Client, key client.ObjectKey, old, next *corev1.Secret) error {
	d := &appsv1.Deployment{}
	if err := c.Get(ctx, key, d); err != nil {
		return err
	}
	if d.Spec.Paused {
		return nil
	}
	if err := c.Delete(ctx, old); err != nil {
		return err
	}
	d.Spec.Paused = true
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Update(ctx, d) // want "is sent again"
	})
	return errors.Join(err, c.Create(ctx, next))
}

// The read, which may return, must come before whatever the attempt takes.

type turnstile struct {
	mu    sync.Mutex
	slots chan struct{}
	keys  interface {
		LockKey(key string)
		UnlockKey(key string)
	}
}

func (t *turnstile) enter() { t.mu.Lock() }
func (t *turnstile) leave() { t.mu.Unlock() }

func (t *turnstile) byKey(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		t.keys.LockKey(name)
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		t.keys.UnlockKey(name)
		return err
	})
}

func (t *turnstile) byChannel(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		t.slots <- struct{}{}
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		<-t.slots
		return err
	})
}

func (t *turnstile) byHelper(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		t.enter()
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		t.leave()
		return err
	})
}
