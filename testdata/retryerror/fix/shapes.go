package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type operator struct {
	c client.Client
}

var errSync = errors.New("sync failed")

func (o *operator) wipe(ctx context.Context, key client.ObjectKey) error {
	s := &corev1.Secret{}
	if err := o.c.Get(ctx, key, s); err != nil {
		return err
	}
	s.Data = nil
	return o.c.Update(ctx, s)
}

func (o *operator) messageLoggedFirst(ctx context.Context, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := o.wipe(ctx, key); err != nil {
			msg := fmt.Sprintf("clear %s: %+v", key, err)
			klog.Error(msg)
			return errors.New(msg) // want "keeps only the text"
		}
		return nil
	})
}

func (o *operator) anotherErrorWrapped(ctx context.Context, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := o.wipe(ctx, key); err != nil {
			return fmt.Errorf("%w: %v", errSync, err) // want "keeps only the text"
		}
		return nil
	})
}

func (o *operator) shadowedInBlock(ctx context.Context, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		s := &corev1.Secret{}
		err := o.c.Get(ctx, key, s)
		if err == nil {
			s.Data = nil
			err := o.c.Update(ctx, s)
			klog.V(2).Info("updated: ", err)
		}
		return err // want "ends without the error"
	})
}

func (o *operator) breakIgnoresNotFound(ctx context.Context, key client.ObjectKey) (err error) {
	for range 5 {
		if err := o.wipe(ctx, key); apierrors.IsConflict(err) {
			time.Sleep(time.Second)
			continue
		} else if apierrors.IsNotFound(err) {
			break
		} else {
			return err
		}
	}
	return // want "run out"
}

func (o *operator) recursionDroppedInBranch(ctx context.Context, key client.ObjectKey, left int) error {
	if err := o.wipe(ctx, key); err != nil {
		if !apierrors.IsConflict(err) || left == 0 {
			return err
		}
		o.recursionDroppedInBranch(ctx, key, left-1) // want "is dropped"
	}
	return nil
}

func (o *operator) readFailsEveryTime(ctx context.Context, key client.ObjectKey) error {
	for range 3 {
		var secret corev1.Secret
		if err := o.c.Get(ctx, key, &secret); err != nil {
			continue
		}
		secret.Data = nil
		if err := o.c.Update(ctx, &secret); !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil // want "run out"
}

func (o *operator) ReadOverwritesConflict(ctx context.Context, cm *corev1.ConfigMap) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		cm.Data["a"] = "b"
		err := o.c.Update(ctx, cm)
		if apierrors.IsConflict(err) {
			if err = o.c.Get(ctx, client.ObjectKeyFromObject(cm), cm); err != nil {
				return fmt.Errorf("get: %w", err)
			}
		}
		return err // want "ends without the error"
	})
}

func (o *operator) returnsEarlierError(ctx context.Context, key client.ObjectKey) error {
	err := o.c.Get(ctx, key, &corev1.Service{})
	if err != nil {
		return err
	}
	if retryErr := retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.wipe(ctx, key) }); retryErr != nil {
		return err // want "run out"
	}
	return nil
}
