package fix

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func ReplacesStored(ctx context.Context, api typedcore.ConfigMapInterface, wanted *corev1.ConfigMap) error {
	stored, err := api.Get(ctx, wanted.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = api.Create(ctx, wanted, metav1.CreateOptions{})
		return err
	} else if err != nil {
		return err
	}
	wanted.ResourceVersion = stored.ResourceVersion
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, wanted, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func ReplacesManifest(ctx context.Context, c client.Client, manifest *unstructured.Unstructured) error {
	stored := manifest.DeepCopy()
	if err := c.Get(ctx, client.ObjectKeyFromObject(manifest), stored); err != nil {
		return err
	}
	manifest.SetResourceVersion(stored.GetResourceVersion())
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		if err := c.Update(ctx, manifest); err != nil { // want "is sent again"
			return false, nil
		}
		return true, nil
	})
}

// A new version alone would skip the test of the owner.
func ReplacesOnlyItsOwn(ctx context.Context, api typedcore.ConfigMapInterface, wanted *corev1.ConfigMap) error {
	stored, err := api.Get(ctx, wanted.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if stored.Labels["owner"] != "us" {
		return nil
	}
	wanted.ResourceVersion = stored.ResourceVersion
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, wanted, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}
