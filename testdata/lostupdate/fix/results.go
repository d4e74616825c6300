package fix

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// Behind the read of the attempt, the first refusal would return an object.
func readSetsResult(ctx context.Context, api typedcore.ConfigMapInterface, name string) (*corev1.ConfigMap, error) {
	var out *corev1.ConfigMap
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if cm.Data["frozen"] != "" {
		return nil, errors.New("frozen")
	}
	cm.Data["k"] = "v"
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var err error
		out, err = api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = out.ResourceVersion
		out, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
	return out, err
}
