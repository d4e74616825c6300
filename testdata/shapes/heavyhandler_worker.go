package shapes

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

type tagger struct {
	api   typedcore.NodeInterface
	queue workqueue.TypedRateLimitingInterface[string]
}

func (t *tagger) run(ctx context.Context, informer cache.SharedIndexInformer) error {
	defer t.queue.ShutDown()
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: t.added}); err != nil {
		return err
	}
	go wait.UntilWithContext(ctx, t.work, time.Second)
	<-ctx.Done()
	return nil
}

func (t *tagger) added(obj any) {
	key, err := cache.MetaNamespaceKeyFunc(obj)
	if err != nil {
		utilruntime.HandleError(err)
		return
	}
	if err := t.sync(context.TODO(), key); err != nil {
		utilruntime.HandleError(err)
	}
}

func (t *tagger) work(ctx context.Context) {
	for {
		key, closed := t.queue.Get()
		if closed {
			return
		}
		if err := t.sync(ctx, key); err != nil {
			t.queue.AddRateLimited(key)
		} else {
			t.queue.Forget(key)
		}
		t.queue.Done(key)
	}
}

func (t *tagger) sync(ctx context.Context, key string) error {
	patch := []byte(`{"metadata":{"labels":{"example.com/seen":"true"}}}`)
	_, err := t.api.Patch(ctx, key, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}
