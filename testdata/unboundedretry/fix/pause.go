package fix

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func pausesWithoutLock(ctx context.Context, api typedcore.NodeInterface, mu *sync.Mutex, name string) error {
	mu.Lock()
	defer mu.Unlock()
	for { // want "no attempt limit"
		if err := cordon(ctx, api, name); !apierrors.IsConflict(err) {
			return err
		}
		mu.Unlock()
		time.Sleep(time.Second)
		mu.Lock()
	}
}
