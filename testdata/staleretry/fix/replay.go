package fix

import (
	"context"
	"fmt"
	"reflect"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// In each of these, other code looks at what the change computes.

func (o *operator) resultDerivedFromObject(ctx context.Context, ns, name string) (int, error) {
	cm, err := o.kube.CoreV1().ConfigMaps(ns).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return 0, err
	}
	n, _ := strconv.Atoi(cm.Data["next"])
	cm.Data["next"] = strconv.Itoa(n + 1)
	if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		_, err := o.kube.CoreV1().ConfigMaps(ns).Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	}); err != nil {
		return 0, err
	}
	return n, nil
}

func (o *operator) resultCollected(ctx context.Context, ns, name string) ([]string, error) {
	cm, err := o.kube.CoreV1().ConfigMaps(ns).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	var taken []string
	for k := range cm.Data {
		taken = append(taken, k)
		delete(cm.Data, k)
	}
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.kube.CoreV1().ConfigMaps(ns).Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	return taken, err
}

func (o *operator) copyUsedAfterwards(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	updated := cm.DeepCopy()
	updated.Data["a"] = "b"
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, updated, metav1.UpdateOptions{}) // want "is sent again"
		return err
	}); err != nil {
		return fmt.Errorf("update %s: %w", updated.Name, err)
	}
	o.recorder.Event(updated, "Normal", "Done", "done")
	return nil
}

func (o *operator) flagSetByChange(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	changed := false
	if cm.Data["a"] != "b" {
		cm.Data["a"] = "b"
		changed = true
	}
	if changed {
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
			return err
		})
	}
	return nil
}

func (o *operator) changeInCondition(ctx context.Context, name string) error {
	d := &appsv1.Deployment{}
	if err := o.c.Get(ctx, client.ObjectKey{Name: name}, d); err != nil {
		return err
	}
	if controllerutil.AddFinalizer(d, "a/b") {
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.c.Update(ctx, d) }); err != nil { // want "is sent again"
			return err
		}
	}
	klog.Info("go on")
	return nil
}

func (o *operator) writeIfDifferent(ctx context.Context, name string) error {
	d := &appsv1.Deployment{}
	if err := o.c.Get(ctx, client.ObjectKey{Name: name}, d); err != nil {
		return err
	}
	old := d.Status.DeepCopy()
	d.Status.Replicas = 2
	if !reflect.DeepEqual(old, &d.Status) {
		return retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.c.Status().Update(ctx, d) }) // want "is sent again"
	}
	return nil
}

func (o *operator) changeOrRefuse(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if cm.Data["owner"] == "" {
		cm.Data["owner"] = "me"
	} else if cm.Data["owner"] != "me" {
		return fmt.Errorf("owned by %s", cm.Data["owner"])
	}
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	return client.IgnoreNotFound(err)
}
