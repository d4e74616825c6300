package fix

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// In each of these, the order of the statements before the retry matters.

type operator struct {
	kube     kubernetes.Interface
	api      typedcore.ConfigMapInterface
	c        client.Client
	recorder record.EventRecorder
	mu       sync.Mutex
	pending  map[string]string
}

func (o *operator) copyPartsFromAlias(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	old := cm
	cm = cm.DeepCopy()
	cm.Data["a"] = "b"
	if reflect.DeepEqual(old, cm) {
		return nil
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) logShowsChange(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Immutable = new(true)
	klog.Infof("immutable: %v", *cm.Immutable)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) eventShowsChange(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Immutable = new(true)
	o.recorder.Eventf(cm, "Normal", "Sealed", "immutable: %v", *cm.Immutable)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) guardProtectsLaterCode(ctx context.Context, name string) error {
	node, err := o.kube.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if node.Labels["protected"] == "true" {
		return nil
	}
	node.Spec.Unschedulable = true
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.kube.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	}); err != nil {
		return err
	}
	return o.kube.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{})
}

func (o *operator) guardAndLogBeforeLoop(ctx context.Context, ns, name, image string) error {
	deployments := o.kube.AppsV1().Deployments(ns)
	d, err := deployments.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	found := false
	for i := range d.Spec.Template.Spec.Containers {
		c := &d.Spec.Template.Spec.Containers[i]
		if c.Name == "app" {
			c.Image = image
			found = true
		}
	}
	if !found {
		return errors.New("no app container")
	}
	klog.InfoS("Rolling out", "deployment", klog.KObj(d), "image", image)
	for attempt := 1; attempt <= 3; attempt++ {
		if _, err = deployments.Update(ctx, d, metav1.UpdateOptions{}); err == nil { // want "is sent again"
			o.recorder.Event(d, corev1.EventTypeNormal, "Rolled", image)
			return nil
		}
		if !apierrors.IsConflict(err) {
			break
		}
		time.Sleep(time.Duration(attempt) * time.Second)
	}
	return err
}

func (o *operator) pollOutlastsOutage(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["a"] = "b"
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		if _, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}); err != nil { // want "is sent again"
			klog.Error(err)
			return false, nil
		}
		return true, nil
	})
}

func (o *operator) loopOutlastsOutage(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["a"] = "b"
	for range 5 {
		if _, err = o.api.Update(ctx, cm, metav1.UpdateOptions{}); err == nil { // want "is sent again"
			return nil
		}
		time.Sleep(time.Second)
	}
	return err
}

func withLabel(cm *corev1.ConfigMap) *corev1.ConfigMap {
	cm = cm.DeepCopy()
	metav1.SetMetaDataLabel(&cm.ObjectMeta, "example.com/seen", "true")
	return cm
}

func (o *operator) helperReturnsChangedCopy(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm = withLabel(cm)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func (o *operator) FailedWriteWipesName(ctx context.Context, cm *corev1.ConfigMap) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var err error
		cm, err = o.api.Get(ctx, cm.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.Data["a"] = "b"
		cm, err = o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "empty result"
		return err
	})
}

func (o *operator) attemptTakesLock(ctx context.Context, name string) error {
	cm, err := o.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["a"] = "b"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		o.mu.Lock()
		_, err := o.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		o.mu.Unlock()
		return err
	})
}
