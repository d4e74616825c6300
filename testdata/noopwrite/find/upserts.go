package find

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/testdata/noopwrite/api"
)

func statusInMutate(ctx context.Context, c client.Client, db *api.Database) error {
	_, err := controllerutil.CreateOrUpdate(ctx, c, db, func() error { // want "`CreateOrUpdate` ignores the status"
		db.Status.Phase = "Ready"
		return nil
	})
	return err
}

func statusInMutateOfPatch(ctx context.Context, c client.Client, db *api.Database) error {
	_, err := controllerutil.CreateOrPatch(ctx, c, db, func() error {
		db.Status.Phase = "Ready"
		return nil
	})
	return err
}

func setAgainInMutate(ctx context.Context, c client.Client, data map[string]string) error {
	cm := &corev1.ConfigMap{Data: data}
	_, err := controllerutil.CreateOrUpdate(ctx, c, cm, func() error {
		cm.Data = data
		return nil
	})
	return err
}

func setByUnknownMutate(ctx context.Context, c client.Client, data map[string]string, mutate func(*corev1.ConfigMap) error) error {
	cm := &corev1.ConfigMap{Data: data}
	_, err := controllerutil.CreateOrUpdate(ctx, c, cm, func() error { return mutate(cm) })
	return err
}

func onlyWhatCreateCanSet(ctx context.Context, c client.Client, labels map[string]string) error {
	dep := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "web", Labels: labels},
		Spec:       appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}},
	}
	_, err := ctrl.CreateOrUpdate(ctx, c, dep, func() error {
		dep.Spec.Template.Labels = labels
		return nil
	})
	return err
}
