package fix

import (
	"context"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// A new return must skip no release. One that skips other work is unsafe.

type drainer struct {
	api   typedcore.NodeInterface
	mu    sync.Mutex
	slots chan struct{}
	busy  map[string]bool
	keys  interface {
		LockKey(key string)
		UnlockKey(key string)
	}
}

func (d *drainer) hold() func() {
	d.mu.Lock()
	return d.mu.Unlock
}

func (d *drainer) enter() { d.mu.Lock() }
func (d *drainer) leave() { d.mu.Unlock() }

func (d *drainer) releasedByFunc(ctx context.Context, name string) error {
	done := d.hold()
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, d.api, name) }) // want "is dropped"
	done()
	return nil
}

func (d *drainer) releasedByHelper(ctx context.Context, name string) error {
	d.enter()
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, d.api, name) }) // want "is dropped"
	d.leave()
	return nil
}

func (d *drainer) releasedByKey(ctx context.Context, name string) error {
	d.keys.LockKey(name)
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, d.api, name) }) // want "is dropped"
	d.keys.UnlockKey(name)
	return nil
}

func (d *drainer) releasedByChannel(ctx context.Context, name string) error {
	d.slots <- struct{}{}
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, d.api, name) }) // want "is dropped"
	<-d.slots
	return nil
}

func (d *drainer) releasedByDefer(ctx context.Context, name string, drained func()) error {
	done := d.hold()
	defer done()
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, d.api, name) }) // want "is dropped"
	drained()
	return nil
}

func (d *drainer) markedBusy(ctx context.Context, name string) error {
	d.busy[name] = true
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, d.api, name) }) // want "is dropped"
	delete(d.busy, name)
	return nil
}

func (d *drainer) withStandIn(ctx context.Context, name string, standIn *corev1.Node) error {
	_, err := d.api.Create(ctx, standIn, metav1.CreateOptions{})
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return cordon(ctx, d.api, name) }) // want "is dropped"
	return errors.Join(err, d.api.Delete(ctx, standIn.Name, metav1.DeleteOptions{}))
}

func (d *drainer) busyUntilTriesRunOut(ctx context.Context, name string) error {
	d.busy[name] = true
	for range 3 {
		if err := cordon(ctx, d.api, name); err == nil {
			break
		}
	}
	delete(d.busy, name)
	return nil // want "run out"
}

func cordonInAnotherFile(ctx context.Context, api typedcore.NodeInterface, name string) error {
	if err := cordon(ctx, api, name); err != nil {
		return fmt.Errorf("cordoning: %v", err) // want "keeps only the text"
	}
	return nil
}
