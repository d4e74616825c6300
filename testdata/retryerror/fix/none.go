package fix

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"k8s.io/klog/v2"

	"example.com/testdata/retryerror/fix/store"
)

// This file has no golden: in each of these, a retry that fired would do harm, or the fix would be incomplete.

func WouldBeStale(ctx context.Context, c client.Client, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Update(ctx, node); err != nil {
			return fmt.Errorf("saving: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func wouldLoseLabels(ctx context.Context, api typedcore.NodeInterface, name string) error {
	old, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	labels := old.Labels
	labels["example.com/pool"] = "spare"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Labels = labels
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("saving: %v", err) // want "keeps only the text"
		}
		return nil
	})
}

func wouldNeverEnd(api typedcore.NodeInterface, name string) error {
	return wait.PollUntilContextCancel(context.Background(), time.Second, true, func(ctx context.Context) (bool, error) {
		err := cordon(ctx, api, name)
		if apierrors.IsConflict(err) {
			return false, err // want "poll stops"
		}
		return true, err
	})
}

func hiddenInAnotherPackage(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return store.Cordon(ctx, api, name) }) // want "keeps only the text"
}

func hiddenInTwoFiles(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := cordonInAnotherFile(ctx, api, name); err != nil {
			return fmt.Errorf("draining: %v", err)
		}
		return nil
	})
}

func errorIsNotKept(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_ = cordon(ctx, api, name)
		klog.Info("Cordoned")
		return nil // want "ends without the error"
	})
}

func lastErrorWouldKeepLock(ctx context.Context, api typedcore.NodeInterface, name string, mu *sync.Mutex) error {
	mu.Lock()
	for range 3 {
		if err := cordon(ctx, api, name); err == nil {
			break
		}
	}
	mu.Unlock()
	return nil // want "run out"
}

type namedAttempt struct {
	api  typedcore.NodeInterface
	name string
}

func (n namedAttempt) run() error {
	if err := cordon(context.TODO(), n.api, n.name); err != nil {
		return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
	}
	return nil
}

func attemptIsPassedOn(n namedAttempt) error { return withRetry(n.run) }

func ReportsByBoolAndCount(ctx context.Context, api typedcore.NodeInterface, name string) (bool, int) {
	for range 3 {
		err := cordon(ctx, api, name)
		if err == nil {
			break
		}
		if !apierrors.IsConflict(err) {
			return false, 0
		}
	}
	return true, 1 // want "run out"
}

func resultDroppedInAClause(ctx context.Context, api typedcore.NodeInterface, name string, verbose bool) error {
	if retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) }); verbose { // want "is dropped"
		klog.Info("Cordoned")
	}
	return nil
}

type cordonError struct{ text string }

func (e cordonError) Error() string { return e.text }

func ownErrorIsKeptFirst(ctx context.Context, api typedcore.NodeInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var failure error
		if err := cordon(ctx, api, name); err != nil {
			failure = cordonError{err.Error()} // want "hides the conflict"
		}
		return failure
	})
}
