// Package fix holds lost updates and, in goldens, what the fixes make of them.
package fix

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func versionSetOnOldObject(ctx context.Context, api dynamic.ResourceInterface, name string) error {
	mine, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err := unstructured.SetNestedField(mine.Object, true, "spec", "paused"); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		mine.SetResourceVersion(live.GetResourceVersion())
		_, err = api.Update(ctx, mine, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	})
}

func VersionCopiedAfterConflict(ctx context.Context, api typedcore.ConfigMapInterface, cm *corev1.ConfigMap) error {
	cm.Data["state"] = "joined"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		if apierrors.IsConflict(err) {
			live, readErr := api.Get(ctx, cm.Name, metav1.GetOptions{})
			if readErr != nil {
				return readErr
			}
			cm.ResourceVersion = live.ResourceVersion
		}
		return err
	})
}

func changeBeforeRead(ctx context.Context, c client.Client, key client.ObjectKey) error {
	svc := &corev1.Service{}
	if err := c.Get(ctx, key, svc); err != nil {
		return client.IgnoreNotFound(err)
	}
	// The address is free again.
	controllerutil.RemoveFinalizer(svc, "example.com/address")
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, key, svc); err != nil {
			return err
		}
		return c.Update(ctx, svc) // want "without the change"
	})
}

func ReadAfterConflict(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	node.Status.Phase = corev1.NodeRunning
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := api.UpdateStatus(ctx, node, metav1.UpdateOptions{}) // want "without the change"
		if !apierrors.IsConflict(err) {
			return true, err
		}
		node, err = api.Get(ctx, node.Name, metav1.GetOptions{})
		return false, err
	})
}

func OldMapOnFreshObject(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	if node.Labels == nil {
		node.Labels = map[string]string{}
	}
	node.Labels["example.com/pool"] = "spare"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := api.Get(ctx, node.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		latest.Labels = node.Labels
		_, err = api.Update(ctx, latest, metav1.UpdateOptions{}) // want "taken from an earlier read"
		return err
	})
}

func ListDerivedFromOldObject(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node, taint corev1.Taint) error {
	taints := append(slices.Clone(node.Spec.Taints), taint)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := api.Get(ctx, node.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		latest.Spec.Taints = taints
		_, err = api.Update(ctx, latest, metav1.UpdateOptions{}) // want "taken from an earlier read"
		return err
	})
}

func secondWriteWithCopiedVersion(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); apierrors.IsConflict(err) {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "fresh resourceVersion"
		return err
	}
	return err
}

func SecondWriteAfterRead(ctx context.Context, c client.Client, pv *corev1.PersistentVolume) error {
	pv.Spec.ClaimRef = nil
	err := c.Update(ctx, pv)
	if !apierrors.IsConflict(err) {
		return err
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(pv), pv); err != nil {
		return err
	}
	return c.Update(ctx, pv) // want "without the change"
}

func changeMadeToFirstRead(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		_, err = api.Update(ctx, latest, metav1.UpdateOptions{}) // want "without the change"
		return err
	})
	return err
}

func firstReadHandlesNotFound(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	node.Labels["example.com/pool"] = "spare"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		latest.Labels = node.Labels
		_, err = api.Update(ctx, latest, metav1.UpdateOptions{}) // want "taken from an earlier read"
		return err
	})
}

func conditionAroundChange(ctx context.Context, c client.Client, key client.ObjectKey) error {
	svc := &corev1.Service{}
	if err := c.Get(ctx, key, svc); err != nil {
		return err
	}
	if svc.Spec.ClusterIP == "" {
		svc.Spec.ClusterIP = corev1.ClusterIPNone
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			if err := c.Get(ctx, key, svc); err != nil {
				return err
			}
			return c.Update(ctx, svc) // want "without the change"
		})
	}
	return nil
}

func OldListExtendedInAttempt(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node, taint corev1.Taint) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := api.Get(ctx, node.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		latest.Spec.Taints = append(node.Spec.Taints, taint)
		_, err = api.Update(ctx, latest, metav1.UpdateOptions{}) // want "taken from an earlier read"
		return err
	})
}
