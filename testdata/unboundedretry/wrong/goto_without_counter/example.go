// Package example jumps back to its read after every conflict, at once and for
// as long as conflicts last.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type Table struct {
	c   client.Client
	key client.ObjectKey
}

func (t *Table) Forget(entry string) error {
top: // want `.goto top. retries a conflict with no attempt limit`
	var cm corev1.ConfigMap
	if err := t.c.Get(context.Background(), t.key, &cm); err != nil {
		return err
	}
	delete(cm.Data, entry)
	if err := t.c.Update(context.Background(), &cm); err != nil {
		if apierrors.IsConflict(err) {
			goto top
		}
		return err
	}
	return nil
}
