// Package strict has the crashes whose evidence is enough only under the strict setting.
package strict

import (
	"context"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"

	"example.com/testdata/datapanic/api"
)

func missingContainer(pod *corev1.Pod) string {
	for _, c := range pod.Spec.Containers {
		if c.Name == "main" {
			return c.Image
		}
	}
	panic("no main container") // want `cluster data can lead to a panic`
}

func missingFlag(pod *corev1.Pod) {
	found := false
	for _, c := range pod.Spec.Containers {
		if c.Name == "main" {
			found = true
		}
	}
	if !found {
		panic("no main container") // want `cluster data can lead to a panic`
	}
}

func malformedOwnState(b *api.Backup) int {
	n, err := strconv.Atoi(b.Status.Phase)
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return n
}

func presentButUntyped(u *unstructured.Unstructured) int64 {
	spec, _, _ := unstructured.NestedMap(u.UnstructuredContent(), "spec")
	if size, ok := spec["size"]; ok && size != nil {
		return size.(int64) // want `.size. is asserted .* is unstructured content`
	}
	return 0
}

func elementOfCustomList(u *unstructured.Unstructured) {
	rules, _, _ := unstructured.NestedSlice(u.Object, "spec", "rules")
	for _, rule := range rules {
		fmt.Println(rule.(map[string]any)) // want `.rule. is asserted .* is unstructured content`
	}
}

// Watchdog ends the process when the API server has stopped answering.
func Watchdog(ctx context.Context, cs kubernetes.Interface) {
	for range time.Tick(time.Minute) {
		if _, err := cs.CoreV1().Namespaces().Get(ctx, "home", metav1.GetOptions{}); err != nil {
			klog.Fatal(err) // want `an error from the API server leads to .klog\.Fatal.`
		}
	}
}

// Workers reads a setting for a caller that is out of sight, and most likely starting up.
func Workers(ctx context.Context, cs kubernetes.Interface) int {
	cm, err := cs.CoreV1().ConfigMaps("home").Get(ctx, "settings", metav1.GetOptions{})
	if err != nil {
		panic(err)
	}
	n, err := strconv.Atoi(cm.Data["workers"])
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return n
}
