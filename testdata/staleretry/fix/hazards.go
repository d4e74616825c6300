package fix

import (
	"bytes"
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

// This file has no golden: a repeated change would not do the same in any of these.

func (o *operator) operandClearedMeanwhile(ctx context.Context, ns, name string, pending map[string]string) error {
	cm, err := o.kube.CoreV1().ConfigMaps(ns).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for k, v := range pending {
		cm.Data[k] = v
	}
	clear(pending)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.kube.CoreV1().ConfigMaps(ns).Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) fieldResetMeanwhile(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	maps.Copy(cm.Data, o.pending)
	o.reset()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) reset() { o.pending = nil }

func (o *operator) bufferResetMeanwhile(ctx context.Context, name string, buf *bytes.Buffer) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["log"] = buf.String()
	buf.Reset()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) changeUnderLock(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	o.mu.Lock()
	maps.Copy(cm.Data, o.pending)
	o.mu.Unlock()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) changeDrainsChannel(ctx context.Context, name string, ch chan string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for k := range ch {
		cm.Data[k] = "x"
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) workSavesWhatIsCleared(ctx context.Context, ns, name string) error {
	cm, err := o.kube.CoreV1().ConfigMaps(ns).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	archive := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: name}, Data: cm.Data}
	if _, err := o.kube.CoreV1().ConfigMaps(ns).Create(ctx, archive, metav1.CreateOptions{}); err != nil {
		return err
	}
	cm.Data = nil
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.kube.CoreV1().ConfigMaps(ns).Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) operandChangesAfterConflict(ctx context.Context, name, value string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["a"] = value
	for range 3 {
		if _, err = o.api.Update(ctx, cm, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			return err
		}
		value += "!"
	}
	return fmt.Errorf("cannot store %s: %w", value, err)
}
