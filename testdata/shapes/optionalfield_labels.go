package shapes

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
)

func AdoptSecret(ctx context.Context, secrets typedcore.SecretInterface, name string) error {
	secret, err := secrets.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	secret.Labels["example.com/adopted"] = "true"
	_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	return err
}
