package strict

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func labelsOutsideMutate(ctx context.Context, c client.Client, labels, data map[string]string) error {
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings", Labels: labels}}
	_, err := controllerutil.CreateOrUpdate(ctx, c, cm, func() error { // want "`cm.Labels` is set outside the mutate func"
		cm.Data = data
		return nil
	})
	return err
}
