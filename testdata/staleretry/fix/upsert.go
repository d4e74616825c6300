package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The Create must still get the literal, with all that was added to it.
func createsWhatIsMissing(ctx context.Context, api typedcore.ConfigMapInterface, data map[string]string) error {
	state := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "state"}}
	state.Data = data
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Get(ctx, state.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			_, err = api.Create(ctx, state, metav1.CreateOptions{})
			return err
		}
		if err != nil {
			return err
		}
		_, err = api.Update(ctx, state, metav1.UpdateOptions{}) // want "resourceVersion"
		return err
	})
}

func createsOrUpdates(ctx context.Context, c client.Client, key client.ObjectKey, data map[string]string) error {
	state := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}, Data: data}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		existing := &corev1.ConfigMap{}
		err := c.Get(ctx, key, existing)
		if apierrors.IsNotFound(err) {
			return c.Create(ctx, state)
		} else if err != nil {
			return err
		}
		return c.Update(ctx, state) // want "resourceVersion"
	})
}
