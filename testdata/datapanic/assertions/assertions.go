// Package assertions asserts watch events, API errors and unstructured content.
package assertions

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/datapanic/api"
)

func everyEvent(w watch.Interface) {
	for ev := range w.ResultChan() {
		fmt.Println(ev.Object.(*corev1.Pod).Name) // want `is a Status`
	}
}

func receivedEvent(ctx context.Context, w watch.Interface) {
	events := w.ResultChan()
	for {
		select {
		case <-ctx.Done():
			return
		case ev, open := <-events:
			if !open {
				return
			}
			handle(ev)
		}
	}
}

func handle(ev watch.Event) {
	fmt.Println(ev.Object.(*corev1.Pod).Name) // want `is a Status`
}

func errorEventSkipped(w watch.Interface) {
	for ev := range w.ResultChan() {
		obj := ev.Object
		if ev.Type == watch.Error {
			fmt.Println(ev.Object.(*metav1.Status).Message)
			continue
		}
		fmt.Println(obj.(*corev1.Pod).Name)
	}
}

func chosenEvents(w watch.Interface) {
	for ev := range w.ResultChan() {
		switch ev.Type {
		case watch.Added, watch.Modified:
			fmt.Println(ev.Object.(*corev1.Pod).Name)
		default:
			fmt.Println(ev.Object.(*corev1.Pod).Name) // want `is a Status`
		}
	}
}

func ownEvents(events chan watch.Event) {
	for ev := range events {
		fmt.Println(ev.Object.(*corev1.Pod).Name)
	}
}

func untilCondition(ctx context.Context, w watch.Interface) error {
	_, err := watchtools.UntilWithoutRetry(ctx, w, func(ev watch.Event) (bool, error) {
		return ev.Object.(*corev1.Pod).Spec.NodeName != "", nil // want `is a Status`
	})
	return err
}

type Reconciler struct {
	client.Client
	seen sync.Map
}

func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var pod corev1.Pod
	err := r.Get(ctx, req.NamespacedName, &pod)
	if apierrors.IsForbidden(err) {
		fmt.Println(err.(*apierrors.StatusError).ErrStatus.Message)
	}
	if status, ok := err.(apierrors.APIStatus); ok {
		fmt.Println(status.Status().Code)
	}
	if err != nil {
		fmt.Println(err.(apierrors.APIStatus).Status().Code) // want `a timeout or a refused connection`
	}
	if last, ok := r.seen.Swap(pod.UID, pod.Spec.NodeName); ok {
		fmt.Println(last.(string), pod.DeepCopyObject().(client.Object))
	}
	return reconcile.Result{}, nil
}

func content(u *unstructured.Unstructured) string {
	return u.Object["spec"].(map[string]any)["host"].(string) // want `is asserted .* is unstructured content`
}

func serverFields(u *unstructured.Unstructured) (string, string) {
	metadata := u.Object["metadata"].(map[string]any)
	return u.Object["kind"].(string), metadata["name"].(string)
}

func optionalMetadata(u *unstructured.Unstructured) map[string]any {
	metadata := u.Object["metadata"].(map[string]any)
	return metadata["labels"].(map[string]any) // want `.metadata\["labels"\]. is asserted .* is unstructured content`
}

func testedFirst(u *unstructured.Unstructured, key string) string {
	switch u.Object[key].(type) {
	case string:
		return u.Object[key].(string)
	default:
		return fmt.Sprint(u.Object[key].(int64)) // want `.u\.Object\[key\]. is asserted .* is unstructured content`
	}
}

func kindTestedFirst(u *unstructured.Unstructured) string {
	if v := u.Object["data"]; v != nil && reflect.TypeOf(v).Kind() == reflect.String {
		return v.(string)
	}
	return ""
}

func storedFirst(u *unstructured.Unstructured) {
	if _, ok := u.Object["status"].(map[string]any); !ok {
		u.Object["status"] = map[string]any{}
	}
	u.Object["status"].(map[string]any)["ready"] = true
}

func elementOfBuiltInList(u *unstructured.Unstructured) {
	if u.GetKind() == "Pod" {
		containers, _, _ := unstructured.NestedSlice(u.Object, "spec", "containers")
		for _, container := range containers {
			fmt.Println(container.(map[string]any))
		}
	}
}

func decode(raw []byte) (map[string]any, error) {
	var m map[string]any
	err := json.Unmarshal(raw, &m)
	return m, err
}

func decodedContent(b *api.Backup) float64 {
	m, _ := decode(b.Spec.Extra.Raw)
	return m["retries"].(float64) // want `.m\["retries"\]. is asserted .* is unstructured content`
}

func decodedConstant() float64 {
	m, _ := decode([]byte(`{"retries": 3}`))
	return m["retries"].(float64)
}

func ownMap(pod *corev1.Pod, u *unstructured.Unstructured) string {
	m := map[string]any{"node": pod.Spec.NodeName, "labels": pod.Labels, "spec": u.Object["spec"]}
	return m["node"].(string) + m["labels"].(map[string]string)["app"]
}

func convertedFromTyped(pod *corev1.Pod) map[string]any {
	m, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	return m["spec"].(map[string]any)
}

func statusSkipped(w watch.Interface) {
	for ev := range w.ResultChan() {
		if _, failed := ev.Object.(*metav1.Status); failed {
			return
		}
		fmt.Println(ev.Object.(*corev1.Pod).Name)
	}
}

func panicOnErrorEvent(w watch.Interface) {
	for ev := range w.ResultChan() {
		switch ev.Type {
		case watch.Error:
			panic(ev.Object) // want `Error event leads to a panic`
		case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		default:
			panic("a new type of event")
		}
	}
}

func lookUp[T any](m map[string]any, key string) T {
	return m[key].(T) // want `.m\[key\]. is asserted .* is unstructured content`
}

func lookUpOwn(m map[string]any, key string) string { return m[key].(string) }

func inHelpers(u *unstructured.Unstructured) string {
	return lookUp[string](u.Object, "host") + lookUpOwn(map[string]any{"name": u.GetName()}, "name")
}

func assertedTwice(u *unstructured.Unstructured) {
	size := u.Object["size"]
	fmt.Println(size.(int64)) // want `.size. is asserted .* is unstructured content`
	fmt.Println(size.(int64))
}

func kindTestedByCaller(u *unstructured.Unstructured) {
	switch u.GetKind() {
	case "Pod":
		commands(u)
	}
}

func commands(u *unstructured.Unstructured) {
	containers, _, _ := unstructured.NestedSlice(u.Object, "spec", "containers")
	for _, each := range containers {
		container := each.(map[string]any)
		if container["command"] != nil {
			fmt.Println(container["command"].([]any))
		}
		fmt.Println(container["args"].([]any)) // want `.container\["args"\]. is asserted .* is unstructured content`
	}
}
