package fix

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func readHandlesNotFound(ctx context.Context, c client.Client, req reconcile.Request) (reconcile.Result, error) {
	svc := &corev1.Service{}
	if err := c.Get(ctx, req.NamespacedName, svc); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	controllerutil.AddFinalizer(svc, "example.com/address")
	return reconcile.Result{}, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		return c.Update(ctx, svc) // want "is sent again"
	})
}

func loopReturnsLastError(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	for try := 1; try <= 3; try++ {
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			break
		}
	}
	return err
}

func eventBetweenReadAndRetry(ctx context.Context, api typedcore.NodeInterface, name string, notify func(string)) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if node.Spec.Unschedulable {
		return nil
	}
	notify(name)
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func ResultOverwritesObject(ctx context.Context, cs kubernetes.Interface, pod *corev1.Pod) (*corev1.Pod, error) {
	pod.Status.Reason = "Evicted"
	err := retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		pod, err = cs.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // want "empty result"
		return err
	})
	return pod, err
}

func copyOfListerObject(ctx context.Context, cs kubernetes.Interface, lister corelisters.PodLister, ns, name string) error {
	cached, err := lister.Pods(ns).Get(name)
	if err != nil {
		return err
	}
	pod := cached.DeepCopy()
	metav1.SetMetaDataLabel(&pod.ObjectMeta, "example.com/seen", "true")
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := cs.CoreV1().Pods(pod.Namespace).Update(ctx, pod, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func ConditionAroundRetry(ctx context.Context, c client.Client, obj *unstructured.Unstructured) error {
	if !slices.Contains(obj.GetFinalizers(), "example.com/hold") {
		obj.SetFinalizers(append(obj.GetFinalizers(), "example.com/hold"))
		if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, obj) }); err != nil { // want "is sent again"
			return err
		}
	}
	return nil
}

func GuardDecidesResult(ctx context.Context, api typedcore.ConfigMapInterface, lock *corev1.ConfigMap, me string) (bool, error) {
	if lock.Data["holder"] != "" {
		return false, nil
	}
	lock.Data["holder"] = me
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, lock, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	return err == nil, err
}

func AnyObject[T client.Object](ctx context.Context, c client.Client, obj T, change func(T)) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		change(obj)
		return c.Status().Update(ctx, obj) // want "is sent again"
	})
}

func listItem(ctx context.Context, c client.Client, nodes *corev1.NodeList) {
	for _, node := range nodes.Items {
		node.Spec.Unschedulable = true
		for n := range 3 {
			err := c.Update(ctx, &node) // want "is sent again"
			if err == nil {
				break
			}
			klog.ErrorS(err, "Cannot cordon", "node", node.Name, "try", n)
		}
	}
}

func ReadShadowed(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node.Spec.Unschedulable = true
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		if apierrors.IsConflict(err) {
			node, readErr := api.Get(ctx, node.Name, metav1.GetOptions{})
			if readErr != nil {
				return readErr
			}
			klog.InfoS("Read again", "version", node.ResourceVersion)
		}
		return err
	})
}

func BaseOutsideRetry(ctx context.Context, c client.Client, cm *corev1.ConfigMap) error {
	patch := client.MergeFromWithOptions(cm.DeepCopy(), client.MergeFromWithOptimisticLock{})
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(cm), cm); err != nil {
			return err
		}
		controllerutil.AddFinalizer(cm, "example.com/in-use")
		return c.Patch(ctx, cm, patch) // want "base from before"
	})
}

func Recursion(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node, budget int) error {
	node.Spec.Unschedulable = true
	_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
	if apierrors.IsConflict(err) && budget > 0 {
		return Recursion(ctx, api, node, budget-1)
	}
	return err
}

// OldNodes is a client as generated before client-go 0.18.
type OldNodes interface {
	Get(name string, options metav1.GetOptions) (*corev1.Node, error)
	Update(*corev1.Node) (*corev1.Node, error)
}

func WithoutContext(api OldNodes, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(node) // want "is sent again"
		return err
	})
}

func listerObjectChangedInPlace(ctx context.Context, api typedcore.NodeInterface, lister corelisters.NodeLister, name string) error {
	node, err := lister.Get(name)
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func ReturnWouldKeepLock(ctx context.Context, c client.Client, mu *sync.Mutex, dep *appsv1.Deployment) (err error) {
	mu.Lock()
	dep.Spec.Paused = true
	for range 3 {
		if err = c.Update(ctx, dep); !apierrors.IsConflict(err) { // want "is sent again"
			break
		}
	}
	mu.Unlock()
	return err
}

// No new error may reach the deletion.
func FailureIsUndone(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = false
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
	if err != nil {
		return errors.Join(err, api.Delete(ctx, name, metav1.DeleteOptions{}))
	}
	return nil
}

func WorkFollowsFailure(ctx context.Context, api typedcore.NodeInterface, name string, busy map[string]bool) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	busy[name] = true
	node.Spec.Unschedulable = true
	for range 3 {
		if _, err = api.Update(ctx, node, metav1.UpdateOptions{}); !apierrors.IsConflict(err) { // want "is sent again"
			break
		}
	}
	delete(busy, name)
	return err
}

func nameIsReused(ctx context.Context, api typedcore.NodeInterface, name string) error {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	name = "node/" + name
	node.Spec.Unschedulable = true
	klog.InfoS("Cordoning", "object", name)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}

func readHasItsOwnContext(ctx context.Context, api typedcore.NodeInterface, name string) error {
	short, cancel := context.WithTimeout(ctx, time.Second)
	node, err := api.Get(short, name, metav1.GetOptions{})
	cancel()
	if err != nil {
		return err
	}
	node.Spec.Unschedulable = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err
	})
}
