package fix

import (
	"encoding/json"
	"fmt"
	"strings"

	"example.com/testdata/datapanic/api"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

func Chained(u *unstructured.Unstructured) (int, error) {
	secrets, _, err := unstructured.NestedSlice(u.Object, "secrets")
	tokens := 0
	for _, secret := range secrets {
		if strings.Contains(secret.(map[string]any)["name"].(string), "-token-") { // want `.secret\.\(map\[string\]any\)\["name"\]. is asserted .* is unstructured content`
			tokens++
		}
	}
	return tokens, err
}

func OKIsTaken(b *api.Backup) (phase, reason string, err error) {
	var extra map[string]any
	if err := json.Unmarshal(b.Spec.Extra.Raw, &extra); err != nil {
		return "", "", err
	}
	if v, ok := extra["phase"]; ok {
		phase = v.(string) // want `.v. is asserted .* is unstructured content`
	}
	if v, ok := extra["reason"]; ok {
		reason = v.(string) // want `.v. is asserted .* is unstructured content`
	}
	return phase, reason, nil
}

func Follow(w watch.Interface) {
	for ev := range w.ResultChan() {
		pod := ev.Object.(*corev1.Pod) // want `is a Status`
		fmt.Println(pod.Name)
	}
}

type Nodes struct {
	queue workqueue.TypedInterface[string]
}

func (n *Nodes) Handlers() []cache.ResourceEventHandler {
	return []cache.ResourceEventHandler{
		cache.ResourceEventHandlerFuncs{DeleteFunc: n.deleted},
		cache.ResourceEventHandlerFuncs{DeleteFunc: n.deletedOrPanic},
		cache.ResourceEventHandlerFuncs{DeleteFunc: n.unwrapped},
		cache.ResourceEventHandlerFuncs{
			AddFunc:    n.enqueue,
			DeleteFunc: func(obj any) { n.enqueue(obj) },
		},
		cache.FilteringResourceEventHandler{
			FilterFunc: func(obj any) bool {
				return obj.(*corev1.Pod).Spec.NodeName != "" // want `.obj. is asserted .* can be a tombstone`
			},
			Handler: cache.ResourceEventHandlerFuncs{AddFunc: n.enqueue},
		},
	}
}

func (n *Nodes) deleted(obj any) {
	// Only bound pods count.
	pod := obj.(*corev1.Pod) // want `.obj. is asserted .* can be a tombstone`
	n.queue.Add(pod.Spec.NodeName)
}

func (n *Nodes) deletedOrPanic(obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		panic(fmt.Sprintf("got a %T", obj)) // want `a tombstone leads to a panic`
	}
	n.queue.Add(pod.Spec.NodeName)
}

func (n *Nodes) unwrapped(obj any) {
	if last, missed := obj.(cache.DeletedFinalStateUnknown); missed {
		obj = last.Obj
	}
	n.queue.Add(obj.(*corev1.Pod).Spec.NodeName) // want `nil in some tombstones`
}

func (n *Nodes) enqueue(obj any) { n.queue.Add(nodeOf(obj)) }

func nodeOf(obj any) string {
	return obj.(*corev1.Pod).Spec.NodeName // want `.obj. is asserted .* can be a tombstone`
}

func AssertsAgain(informer cache.SharedInformer, queue workqueue.TypedInterface[string]) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		DeleteFunc: func(obj any) {
			fmt.Println(obj.(*corev1.Pod).Name) // want `tombstone`
			queue.Add(obj.(*corev1.Pod).Namespace + "/" + obj.(*corev1.Pod).Name)
		},
	})
}
