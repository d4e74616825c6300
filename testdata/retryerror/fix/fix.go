// Package fix holds retries that lose an error and, in goldens, what the fixes make of them.
package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
)

func cordon(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func formatted(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := cordon(ctx, api, name); err != nil {
			return fmt.Errorf("cordoning 100%% of %q: %s", name, err.Error()) // want "keeps only the text"
		}
		return nil
	})
}

func concatenated(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := cordon(ctx, api, name); err != nil {
			return errors.New("cordoning " + name + ": " + err.Error()) // want "keeps only the text"
		}
		return nil
	})
}

func printed(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := cordon(ctx, api, name); err != nil {
			return errors.New(fmt.Sprintf("cordoning: %+v", err)) // want "keeps only the text"
		}
		return nil
	})
}

func swallowed(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := cordon(ctx, api, name); err != nil {
			klog.ErrorS(err, "Cannot cordon")
		}
		return nil // want "ends without the error"
	})
}

func pollReturnsConflict(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := cordon(ctx, api, name)
		if apierrors.IsConflict(err) {
			return false, err // want "poll stops"
		}
		return true, err
	})
}

func pollTestsWrongError(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		node.Spec.Unschedulable = true
		_, writeErr := api.Update(ctx, node, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) { // want "nil here"
			return false, nil
		}
		return true, writeErr
	})
}

func resultDroppedLast(ctx context.Context, api typedcore.NodeInterface, name string) error {
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) }) // want "is dropped"
	return nil
}

func resultDroppedInLoop(ctx context.Context, api typedcore.NodeInterface, names []string) (int, error) {
	for _, name := range names {
		_ = retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) }) // want "is dropped"
	}
	return len(names), nil
}

func resultDroppedInWorker(ctx context.Context, api typedcore.NodeInterface, name string) {
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) }) // want "is dropped"
}

func shadowed(ctx context.Context, api typedcore.NodeInterface, name string) (err error) {
	for range 3 {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); err == nil {
			break
		}
	}
	return err // want "run out"
}

func nilAfterLoop(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for range 3 {
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil // want "run out"
}

func OverwrittenByRead(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) (err error) {
	for range 3 {
		node.Spec.Unschedulable = true
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return err
		}
		if node, err = api.Get(ctx, node.Name, metav1.GetOptions{}); err != nil {
			return err
		}
	}
	return err // want "run out"
}

func shadowedInClosure(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			klog.ErrorS(err, "Cannot write")
		}
		return err // want "ends without the error"
	})
}

func writeErrorDropped(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		_, _ = api.Update(ctx, node, metav1.UpdateOptions{})
		return nil // want "ends without the error"
	})
}
