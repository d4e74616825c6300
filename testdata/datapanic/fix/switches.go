package fix

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// An Evictor's worker has no last line before which to forget its item.
type Evictor struct {
	pods  typedcore.PodInterface
	queue workqueue.TypedRateLimitingInterface[string]
}

func (e *Evictor) Next(ctx context.Context) bool {
	name, quit := e.queue.Get()
	if quit {
		return false
	}
	defer e.queue.Done(name)
	e.evict(ctx, name)
	switch ctx.Err() {
	case nil:
		return true
	default:
		return false
	}
}

func (e *Evictor) evict(ctx context.Context, name string) {
	if err := e.pods.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		klog.Fatalf("evicting %s: %v", name, err) // want `Fatalf`
	}
}
