// Package fix holds stale retries and, in goldens, what the fixes make of them.
package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func readBeforeClosure(ctx context.Context, api typedcore.ConfigMapInterface, name, value string) error {
	// Load the settings.
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	key := "example.com/" + name
	if cm.Data[key] == value {
		return nil // nothing to do
	}

	if cm.Data == nil {
		cm.Data = map[string]string{}
	}
	cm.Data[key] = value

	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func errorAssignedAfterwards(ctx context.Context, api typedcore.NodeInterface, names []string) error {
	for _, name := range names {
		node, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if node.Spec.Unschedulable {
			continue
		}
		node.Spec.Unschedulable = true
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func derivedLocalsAndHelper(ctx context.Context, api typedcore.PodInterface, name string) (reconcile.Result, error) {
	pod, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return reconcile.Result{}, err
	}
	var kept []string
	for _, f := range pod.Finalizers {
		if f != "example.com/hold" {
			kept = append(kept, f)
		}
	}
	draft := pod.DeepCopy()
	setFinalizers(draft, kept)
	return reconcile.Result{}, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, draft, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func setFinalizers(pod *corev1.Pod, finalizers []string) { pod.Finalizers = finalizers }

func poll(ctx context.Context, api dynamic.ResourceInterface, name string) error {
	obj, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err := unstructured.SetNestedField(obj.Object, true, "spec", "paused"); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := api.Update(ctx, obj, metav1.UpdateOptions{}) // want "is sent again"
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}

func readIntoObject(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var dep appsv1.Deployment
	if err := c.Get(ctx, key, &dep); err != nil {
		return err
	}
	patch := client.MergeFromWithOptions(dep.DeepCopy(), client.MergeFromWithOptimisticLock{})
	dep.Spec.Paused = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Patch(ctx, &dep, patch) }) // want "is sent again"
}

func loop(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: "example.com/busy"})
	for range 5 {
		if _, err := api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			return err
		}
	}
	return errors.New("the node keeps changing")
}

func labelBelowRead(ctx context.Context, api typedcore.NodeInterface, name string) error {
	tries := 0
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
again:
	node.Spec.Unschedulable = true
	_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
	if tries++; apierrors.IsConflict(err) && tries < 5 {
		goto again
	}
	return err
}

func resultOfReadDropped(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Unschedulable = true
		_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func unknownChange(ctx context.Context, api typedcore.NodeInterface, name string, change func(*corev1.Node)) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	change(node)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func endlessToo(ctx context.Context, c client.Client, key client.ObjectKey) error {
	node := &corev1.Node{}
	if err := c.Get(ctx, key, node); err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	for {
		if err := c.Update(ctx, node); !apierrors.IsConflict(err) { // want "is sent again"
			return err
		}
		time.Sleep(time.Second)
	}
}

func changeInsideLogCall(ctx context.Context, c client.Client, key client.ObjectKey) error {
	dep := &appsv1.Deployment{}
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	klog.InfoS("Holding", "added", controllerutil.AddFinalizer(dep, "example.com/hold"))
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "is sent again"
}

func guardOnAnotherRead(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil || live.DeletionTimestamp != nil {
			return err
		}
		node.Spec.Unschedulable = true
		_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func changeThroughEarlierClosure(ctx context.Context, c client.Client, key client.ObjectKey) error {
	dep := &appsv1.Deployment{}
	pause := func() { dep.Spec.Paused = true }
	if err := c.Get(ctx, key, dep); err != nil {
		return err
	}
	pause()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, dep) }) // want "is sent again"
}
