// Package copiedtoanothernamespace is correct: the data comes from a Secret of
// the same name in another namespace, not from an older read of the same one.
package copiedtoanothernamespace

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Mirror(ctx context.Context, k kubernetes.Interface, from, to, name string) error {
	source, err := k.CoreV1().Secrets(from).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		mirror, err := k.CoreV1().Secrets(to).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		mirror.Data = source.Data
		_, err = k.CoreV1().Secrets(to).Update(ctx, mirror, metav1.UpdateOptions{})
		return err
	})
}

func MirrorThroughClients(ctx context.Context, k kubernetes.Interface, from, to, name string) error {
	sources, mirrors := k.CoreV1().Secrets(from), k.CoreV1().Secrets(to)
	source, err := sources.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		mirror, err := mirrors.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		mirror.Data = source.Data
		_, err = mirrors.Update(ctx, mirror, metav1.UpdateOptions{})
		return err
	})
}

func MirrorByKey(ctx context.Context, c client.Client, to, name string) error {
	var source corev1.Secret
	if err := c.Get(ctx, client.ObjectKey{Namespace: "kube-system", Name: name}, &source); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var mirror corev1.Secret
		if err := c.Get(ctx, client.ObjectKey{Namespace: to, Name: name}, &mirror); err != nil {
			return err
		}
		mirror.Data = source.Data
		return c.Update(ctx, &mirror)
	})
}
