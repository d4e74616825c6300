// Package find pairs each retry that loses a write with its correct twin.
package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

var (
	get    = metav1.GetOptions{}
	update = metav1.UpdateOptions{}
)

func ChangeMadeToTheOldCopy(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	pod.Spec.Hostname = "a"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, pod.Name, get)
		if err != nil {
			return err
		}
		_, err = api.Update(ctx, live, update) // want `.live. is read again and sent without the change`
		return err
	})
}

func ChangeRedoneOnTheOldCopy(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, pod.Name, get)
		if err != nil {
			return err
		}
		pod.Spec.Hostname = "a"
		_, err = api.Update(ctx, live, update) // want `.live. is read again and sent without the change`
		return err
	})
}

func RewrittenAsItIs(ctx context.Context, api typedcore.PodInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, get)
		if err != nil {
			return err
		}
		_, err = api.Update(ctx, live, update)
		return err
	})
}

func markReady(status *corev1.PodStatus) { status.Phase = corev1.PodRunning }

func isReady(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }

func HelperChangesOnlyOnce(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	markReady(&pod.Status)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil || isReady(pod) {
			return err
		}
		return c.Status().Update(ctx, pod) // want `.pod. is read again and sent without the change`
	})
}

func HelperChangesEachTime(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	markReady(&pod.Status)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		markReady(&pod.Status)
		return c.Status().Update(ctx, pod)
	})
}

func ChangedThroughAnAlias(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	pod.Spec.Containers[0].Image = "a"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		first := &pod.Spec.Containers[0]
		first.Image = "a"
		return c.Update(ctx, pod)
	})
}

func VersionOnAnEditedParameter(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	controllerutil.RemoveFinalizer(pod, "example.com/a")
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live := &corev1.Pod{}
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), live); err != nil {
			return err
		}
		pod.SetResourceVersion(live.GetResourceVersion())
		return c.Update(ctx, pod) // want `.pod. is sent with a fresh resourceVersion on its old content`
	})
}

func replace(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, pod.Name, get)
		if err != nil {
			return err
		}
		pod.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, pod, update)
		return err
	})
}

func ReplacedByAnEarlierRead(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, get)
	if err != nil {
		return err
	}
	pod.Spec.Hostname = "a"
	return replace(ctx, api, pod) // want `.pod. is sent through .replace. with a fresh resourceVersion`
}

func ReplacedByDesiredState(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}}
	pod.Spec.Hostname = "a"
	return replace(ctx, api, pod)
}

func MirroredToAnotherCluster(ctx context.Context, hub, member kubernetes.Interface, name string) error {
	pod, err := hub.CoreV1().Pods("a").Get(ctx, name, get)
	if err != nil {
		return err
	}
	return replace(ctx, member.CoreV1().Pods("a"), pod)
}

func LockRenewedObjectNot(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, key, pod); err != nil {
		return err
	}
	pod.Spec.Hostname = "a"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		base := &corev1.Pod{}
		if err := c.Get(ctx, key, base); err != nil {
			return err
		}
		return c.Patch(ctx, pod, client.MergeFromWithOptions(base, client.MergeFromWithOptimisticLock{})) // want `.pod. is sent with a fresh resourceVersion`
	})
}

func OldListFiltered(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	var keep []string
	for _, name := range pod.Finalizers {
		if name != "example.com/a" {
			keep = append(keep, name)
		}
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, pod.Name, get)
		if err != nil {
			return err
		}
		live.Finalizers = keep
		_, err = api.Update(ctx, live, update) // want `.live. is sent with a map or list taken from an earlier read`
		return err
	})
}

func OldListExtended(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node, taint corev1.Taint) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, node.Name, get)
		if err != nil {
			return err
		}
		live.Spec.Taints = append(node.Spec.Taints, taint)
		_, err = api.Update(ctx, live, update) // want `.live. is sent with a map or list taken from an earlier read`
		return err
	})
}

func FreshListExtended(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, node.Name, get)
		if err != nil {
			return err
		}
		live.Spec.Taints = append(live.Spec.Taints, node.Spec.Taints...)
		_, err = api.Update(ctx, live, update)
		return err
	})
}

func DesiredLabels(ctx context.Context, api typedcore.PodInterface, desired *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, desired.Name, get)
		if err != nil {
			return err
		}
		live.Labels = desired.Labels
		_, err = api.Update(ctx, live, update)
		return err
	})
}

func DataOfAnotherObject(ctx context.Context, api typedcore.ConfigMapInterface, from, to string) error {
	source, err := api.Get(ctx, from, get)
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, to, get)
		if err != nil {
			return err
		}
		live.Data = source.Data
		_, err = api.Update(ctx, live, update)
		return err
	})
}

func SecondWriteWithNewVersion(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	_, err := api.Update(ctx, pod, update)
	if apierrors.IsConflict(err) {
		live, readErr := api.Get(ctx, pod.Name, get)
		if readErr != nil {
			return readErr
		}
		pod.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, pod, update) // want `.pod. is sent with a fresh resourceVersion`
	}
	return err
}
