package find

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
)

func NamespaceOfTheOldObject(ctx context.Context, k kubernetes.Interface, namespace, name string) error {
	old, err := k.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	old.Data["token"] = nil
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := k.CoreV1().Secrets(old.Namespace).Get(ctx, old.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		live.Data = old.Data
		_, err = k.CoreV1().Secrets(namespace).Update(ctx, live, metav1.UpdateOptions{}) // want `.live. is sent with a map or list taken from an earlier read`
		return err
	})
}
