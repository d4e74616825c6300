package fix

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// A closure would change the meaning of each of these, so they count their attempts.

func deferInLoop(ctx context.Context, api typedcore.NodeInterface, name string, done func()) error {
	for { // want "no attempt limit"
		defer done()
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func exhaustionWouldKeepLock(ctx context.Context, api typedcore.NodeInterface, name string, mu *sync.Mutex) error {
	mu.Lock()
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			mu.Unlock()
			return err
		}
	}
}

func aroundBoundedRetry(ctx context.Context, api typedcore.NodeInterface, name string) (bool, error) {
	for { // want "no attempt limit"
		err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, api, name) })
		if !apierrors.IsConflict(err) {
			return err == nil, err
		}
	}
}
