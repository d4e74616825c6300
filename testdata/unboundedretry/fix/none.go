package fix

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

// This file has no golden: a closure would change the meaning of each of these, or read badly.

func cordon(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func deferInLoop(ctx context.Context, api typedcore.NodeInterface, name string, done func()) error {
	for { // want "unboundedretry"
		defer done()
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func exhaustionWouldKeepLock(ctx context.Context, api typedcore.NodeInterface, name string, mu *sync.Mutex) error {
	mu.Lock()
	for { // want "unboundedretry"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			mu.Unlock()
			return err
		}
	}
}

func noResultForExhaustion(ctx context.Context, api typedcore.NodeInterface, name string) bool {
	for { // want "unboundedretry"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err == nil
		}
	}
}

// The closure's result does not say whether to go on.
func closureKeepsTheConflict(ctx context.Context, api typedcore.NodeInterface, name string) error {
	var writeErr error
	attempt := func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		_, writeErr = api.Update(ctx, node, metav1.UpdateOptions{})
		return nil
	}
	for { // want "unboundedretry"
		if err := attempt(); err != nil {
			return err
		}
		if !apierrors.IsConflict(writeErr) {
			return writeErr
		}
	}
}

func attemptWithOwnTimeout(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "unboundedretry"
		err := func() error {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			node, err := api.Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			node.Spec.Unschedulable = true
			_, err = api.Update(ctx, node, metav1.UpdateOptions{})
			return err
		}()
		if apierrors.IsConflict(err) {
			time.Sleep(50 * time.Millisecond)
			continue
		}
		return err
	}
}

func releasedByFunc(ctx context.Context, api typedcore.NodeInterface, hold func() func(), name string) error {
	done := hold()
	for { // want "unboundedretry"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			break
		}
	}
	done()
	return nil
}
