// Package example answers a conflict by copying only the resourceVersion field
// onto its old ConfigMap. The entries that the other writer added are
// overwritten.
package example

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func Register(ctx context.Context, api typedcore.ConfigMapInterface, name, member string) error {
	roster, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if roster.Data == nil {
		roster.Data = map[string]string{}
	}
	roster.Data[member] = "joined"
	for n := 0; n < 5; n++ {
		if _, err = api.Update(ctx, roster, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want `.roster. is sent with a fresh resourceVersion on its old`
			return err
		}
		live, readErr := api.Get(ctx, name, metav1.GetOptions{})
		if readErr != nil {
			return readErr
		}
		roster.ResourceVersion = live.ResourceVersion
	}
	return err
}
