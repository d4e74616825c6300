package fix

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// This file has no golden: none of these has a way to give up.

func cordon(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	return err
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
	for { // want "no attempt limit"
		if err := attempt(); err != nil {
			return err
		}
		if !apierrors.IsConflict(writeErr) {
			return writeErr
		}
	}
}

func releasedByFunc(ctx context.Context, api typedcore.NodeInterface, hold func() func(), name string) error {
	done := hold()
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			break
		}
	}
	done()
	return nil
}

func retriesAllWithoutError(ctx context.Context, api typedcore.NodeInterface, name string) bool {
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); err == nil {
			return true
		}
	}
}

func retriesAllUnderLock(ctx context.Context, api typedcore.NodeInterface, name string, mu *sync.Mutex) error {
	mu.Lock()
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); err == nil {
			break
		}
	}
	mu.Unlock()
	return nil
}

func delaysForEver(api typedcore.NodeInterface, name string) error {
	return retry.DefaultBackoff.DelayFunc().Until(context.TODO(), true, true, func(ctx context.Context) (bool, error) { // want "no attempt limit"
		err := cordon(ctx, api, name)
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}

func hasNoContext(api typedcore.NodeInterface, name string) error {
	return pollAndDrain(context.TODO(), api, name) // want "no attempt limit"
}

func anotherResultDecides(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		if again, err := tryOnce(ctx, api, name); !again {
			return err
		}
	}
}

func tryOnce(ctx context.Context, api typedcore.NodeInterface, name string) (again bool, err error) {
	if err = cordon(ctx, api, name); apierrors.IsConflict(err) {
		return true, nil
	}
	return false, err
}

func tryToDrain(ctx context.Context, api typedcore.NodeInterface, name string) error {
	if err := drainOnce(ctx, api, name); !apierrors.IsConflict(err) {
		return err
	}
	return drainAgain(ctx, api, name) // want "no attempt limit"
}

func drainAgain(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return tryToDrain(ctx, api, name)
}
