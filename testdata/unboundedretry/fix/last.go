package fix

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// The last conflict must get to the Unlock, so the loop stays.
func unlocksAtTheEnd(ctx context.Context, api typedcore.NodeInterface, name string, mu *sync.Mutex) error {
	mu.Lock()
	for { // want "no attempt limit"
		err := drainOnce(ctx, api, name)
		if apierrors.IsConflict(err) {
			continue
		}
		mu.Unlock()
		return err
	}
}

// A helper would also repeat the attempt after the conflict of the other write.
func writesTwice(ctx context.Context, api typedcore.NodeInterface, name string, other *corev1.Node) error {
	for { // want "no attempt limit"
		if _, err := api.Update(ctx, other, metav1.UpdateOptions{}); err != nil {
			return err
		}
		if err := drainOnce(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func conflictIsForgiven(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		if err := drainOnce(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func forgivesConflicts(ctx context.Context, api typedcore.NodeInterface, name string) error {
	if err := conflictIsForgiven(ctx, api, name); !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

func conflictIsRetried(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		if err := drainOnce(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func createsInEachAttempt(ctx context.Context, api typedcore.NodeInterface, name string, spare *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if _, err := api.Create(ctx, spare, metav1.CreateOptions{}); err != nil {
			return err
		}
		return conflictIsRetried(ctx, api, name)
	})
}

func conflictIsRequeued(ctx context.Context, api typedcore.NodeInterface, name string) error {
	for { // want "no attempt limit"
		if err := drainOnce(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func requeuesConflicts(ctx context.Context, api typedcore.NodeInterface, name string) (reconcile.Result, error) {
	err := conflictIsRequeued(ctx, api, name)
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: time.Second}, nil
	}
	return reconcile.Result{}, err
}
