// Package example reads the account before the loop and passes it to a method
// that edits a copy and writes it. Neither the loop nor the method reads it
// again.
package example

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

type Cleaner struct {
	accounts typedcore.ServiceAccountInterface
}

func (c *Cleaner) Unlink(ctx context.Context, account, secret string) error {
	sa, err := c.accounts.Get(ctx, account, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for n := 1; ; n++ {
		err := c.dropReference(ctx, sa, secret) // want `.sa. is sent again through .Cleaner\.dropReference. after a`
		if apierrors.IsConflict(err) && n < 8 {
			time.Sleep(50 * time.Millisecond)
			continue
		}
		return err
	}
}

func (c *Cleaner) dropReference(ctx context.Context, sa *corev1.ServiceAccount, secret string) error {
	edited := sa.DeepCopy()
	edited.Secrets = slices.DeleteFunc(edited.Secrets, func(r corev1.ObjectReference) bool { return r.Name == secret })
	_, err := c.accounts.Update(ctx, edited, metav1.UpdateOptions{})
	return err
}
