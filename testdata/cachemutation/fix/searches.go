package fix

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type claimer struct {
	client.Client
	secrets corelisters.SecretNamespaceLister
	store   cache.Store
	queue   workqueue.TypedInterface[string]
	notes   map[string]string
}

var errUnclaimed = errors.New("not claimed")

func (c *claimer) matchesAreCounted(ctx context.Context, name string) (int, error) {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return 0, err
	}
	secret.Labels = labels.Set{"claimed": "yes"} // want "`secret` shares memory"
	if err := c.Update(ctx, secret); err != nil {
		return 0, err
	}
	claimed, err := c.secrets.List(labels.Set{"claimed": "yes"}.AsSelector())
	return len(claimed), err
}

func (c *claimer) itemIsEncoded(ctx context.Context, name string) ([]byte, error) {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return nil, err
	}
	secret.Type = "claimed" // want "`secret` shares memory"
	if err := c.Update(ctx, secret); err != nil {
		return nil, err
	}
	item, _, _ := c.store.GetByKey(name)
	return json.Marshal(item)
}

func (c *claimer) keepNotes(secret *corev1.Secret) { c.notes = secret.Annotations }

func (c *claimer) fieldHoldsPart(ctx context.Context, name string) (int, error) {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return 0, err
	}
	delete(secret.Annotations, "free") // want "`secret` shares memory"
	err = c.Update(ctx, secret)
	return len(c.notes), err
}

func (c *claimer) enqueuedUnsent(ctx context.Context, name string, later bool) error {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return err
	}
	secret.Type = "claimed" // want "`secret` shares memory"
	if later {
		c.queue.Add(name)
		return nil
	}
	return c.Update(ctx, secret)
}

func (c *claimer) readAgainAtOnce(ctx context.Context, name string) error {
	for {
		secret, err := c.secrets.Get(name)
		if err != nil || len(secret.Finalizers) == 0 {
			return err
		}
		secret.Finalizers = secret.Finalizers[1:] // want "`secret` shares memory"
		if err := c.Update(ctx, secret); err != nil {
			return err
		}
	}
}

func (c *claimer) callerRepeatsKey(ctx context.Context, name, finalizer string) error {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return err
	}
	secret.Finalizers = append(secret.Finalizers, finalizer) // want "`secret` shares memory"
	return c.Update(ctx, secret)
}

func (c *claimer) addAll(ctx context.Context, name string, finalizers []string) (err error) {
	for _, finalizer := range finalizers {
		if err = c.callerRepeatsKey(ctx, name, finalizer); err != nil {
			break
		}
	}
	return err
}

func (c *claimer) callerVariesKey(ctx context.Context, name string) error {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return err
	}
	secret.Type = "claimed" // want "`secret` shares memory"
	return c.Update(ctx, secret)
}

func (c *claimer) claimAll(ctx context.Context, names []string) (err error) {
	for _, name := range names {
		if err = c.callerVariesKey(ctx, name); err != nil {
			break
		}
	}
	return err
}

func (c *claimer) verify(_ context.Context, name string) error {
	if secret, err := c.secrets.Get(name); err != nil || secret.Type != "claimed" {
		return errUnclaimed
	}
	return nil
}

func (c *claimer) nextStepLooks(ctx context.Context, name string) error {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return err
	}
	secret.Type = "claimed" // want "`secret` shares memory"
	return c.Update(ctx, secret)
}

func (c *claimer) runSteps(ctx context.Context, name string) error {
	for _, step := range []func(context.Context, string) error{c.nextStepLooks, c.verify} {
		if err := step(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (c *claimer) verified(ctx context.Context, name string, do func() error) error {
	return errors.Join(do(), c.verify(ctx, name))
}

func (c *claimer) runnerOfLiteralLooks(ctx context.Context, name string) error {
	return c.verified(ctx, name, func() error {
		secret, err := c.secrets.Get(name)
		if err != nil {
			return err
		}
		secret.Type = "claimed" // want "`secret` shares memory"
		return c.Update(ctx, secret)
	})
}

func (c *claimer) pollReadsAgain(ctx context.Context, name string) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		secret, err := c.secrets.Get(name)
		if err != nil || len(secret.Finalizers) == 0 {
			return true, err
		}
		secret.Finalizers = secret.Finalizers[1:] // want "`secret` shares memory"
		return false, c.Update(ctx, secret)
	})
}

func (c *claimer) dryRunStoresNothing(ctx context.Context, name string) error {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return err
	}
	secret.Type = "claimed" // want "`secret` shares memory"
	return c.Update(ctx, secret, client.DryRunAll)
}

func (c *claimer) onlyPartIsSent(ctx context.Context, name string) error {
	secret, err := c.secrets.Get(name)
	if err != nil {
		return err
	}
	secret.Type = "claimed" // want "`secret` shares memory"
	backup := &corev1.Secret{Data: secret.Data}
	return c.Create(ctx, backup)
}

func (c *claimer) work(ctx context.Context) {
	for c.processNext(ctx) {
	}
}

func (c *claimer) processNext(ctx context.Context) bool {
	key, quit := c.queue.Get()
	if quit {
		return false
	}
	defer c.queue.Done(key)
	if err := c.syncOfWorkersLoop(ctx, key); err != nil {
		c.queue.Add(key)
	}
	return true
}

func (c *claimer) syncOfWorkersLoop(ctx context.Context, key string) error {
	_, name, err := cache.SplitMetaNamespaceKey(key)
	if err != nil {
		return err
	}
	secret, err := c.secrets.Get(name)
	if err != nil {
		return err
	}
	secret.Type = "claimed" // want "`secret` shares memory"
	return c.Update(ctx, secret)
}
