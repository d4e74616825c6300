// Package example keeps a ConfigMap in a field and retries writing that field.
// The field is replaced only after a success, never after a conflict.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

type Ledger struct {
	api    typedcore.ConfigMapInterface
	record *corev1.ConfigMap
}

func Open(ctx context.Context, api typedcore.ConfigMapInterface, name string) (*Ledger, error) {
	record, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return &Ledger{api: api, record: record}, nil
}

func (l *Ledger) Note(ctx context.Context, key, value string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		metav1.SetMetaDataAnnotation(&l.record.ObjectMeta, key, value)
		stored, err := l.api.Update(ctx, l.record, metav1.UpdateOptions{}) // want `.l\.record. is sent again after a conflict without being`
		if err != nil {
			return err
		}
		l.record = stored
		return nil
	})
}
