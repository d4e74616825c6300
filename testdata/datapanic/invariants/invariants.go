// Package invariants crashes next to cluster data, but not because of it.
package invariants

import (
	"context"
	"os"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type Reconciler struct {
	client.Client
	placed map[string]*corev1.Pod
}

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var pod corev1.Pod
	err := r.Get(ctx, req.NamespacedName, &pod)
	if err != nil && !apierrors.IsNotFound(err) {
		return ctrl.Result{}, err
	}
	if len(pod.Spec.Containers) == 0 {
		panic("the server admits no such pod")
	}
	if r.placed == nil {
		panic("not set up")
	}
	if _, err := strconv.Atoi(pod.Labels["shard"]); err != nil {
		return ctrl.Result{}, err
	}
	if len(r.placed) > 1e6 {
		panic("leak")
	}
	if r.placed[pod.Name].Spec.NodeName != pod.Spec.NodeName {
		if pod.Spec.NodeName != "" {
			klog.Fatal("the cache is corrupt")
		}
	}
	if size := pod.Labels["size"]; isQuantity(size) {
		klog.Info(resource.MustParse(size))
	}
	if _, err := meta.Accessor(&pod); err != nil {
		panic(err)
	}
	return ctrl.Result{}, nil
}

func isQuantity(text string) bool {
	_, err := resource.ParseQuantity(text)
	return err == nil
}

// UID fails only if its caller passes the wrong type, and no controller is seen to call it.
func UID(pod *corev1.Pod) types.UID { return accessor(pod).GetUID() }

func accessor(obj any) metav1.Object {
	object, err := meta.Accessor(obj)
	if err != nil {
		panic(err)
	}
	return object
}

func SameShape(a, b *corev1.Pod) bool { return sameFields(shape(a), shape(b)) }

func shape(pod *corev1.Pod) map[string]any {
	return map[string]any{"tolerations": pod.Spec.Tolerations, "nested": map[string]any{"priority": pod.Spec.Priority}}
}

func sameFields(a, b map[string]any) bool {
	for key := range a {
		if nested, ok := a[key].(map[string]any); ok && !sameFields(nested, b[key].(map[string]any)) {
			return false
		}
	}
	return true
}

func Sections(u *unstructured.Unstructured) {
	if status, ok := u.Object["status"]; ok {
		klog.Info(status.(map[string]any))
	}
	klog.Info(u.Object["spec"].(map[string]any)) // want `.u\.Object\["spec"\]. is asserted .* is unstructured content`

	klog.Info(u.Object["kind"].(string))
	target, _, _ := unstructured.NestedMap(u.Object, "spec", "target")
	klog.Info(target["kind"].(string)) // want `.target\["kind"\]. is asserted .* is unstructured content`
}

func Follow(w watch.Interface) {
	for event := range w.ResultChan() {
		if err := failure(event); err != nil {
			return
		}
		klog.Info(event.Object.(*corev1.Pod).Name)
	}
}

func failure(event watch.Event) error {
	if event.Type == watch.Error {
		return apierrors.FromObject(event.Object)
	}
	return nil
}

var Departures = cache.ResourceEventHandlerFuncs{
	DeleteFunc: func(obj any) {
		if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
			if _, ok := tombstone.Obj.(*corev1.Pod); !ok {
				panic("the informer is not for pods")
			}
		}
	},
}

// Finish ends a job, whose exit code tells how its pod has fared.
func Finish(pod *corev1.Pod) {
	if pod.Status.Phase == corev1.PodSucceeded {
		os.Exit(0)
	} else {
		os.Exit(1)
	}
}
