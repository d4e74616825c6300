// Package tombstones asserts what informers give their callbacks.
package tombstones

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

var Handlers = []cache.ResourceEventHandler{
	cache.ResourceEventHandlerFuncs{AddFunc: added, DeleteFunc: asserted},
	cache.ResourceEventHandlerFuncs{DeleteFunc: assertedToInterface},
	cache.ResourceEventHandlerFuncs{DeleteFunc: unwrapped},
	cache.ResourceEventHandlerFuncs{DeleteFunc: unwrappedButMayBeEmpty},
	cache.ResourceEventHandlerFuncs{DeleteFunc: unwrappedByHelper},
	cache.ResourceEventHandlerFuncs{DeleteFunc: skipped},
	cache.ResourceEventHandlerFuncs{DeleteFunc: onlyLogged},
	cache.ResourceEventHandlerFuncs{DeleteFunc: testedForPointer},
	cache.ResourceEventHandlerFuncs{DeleteFunc: insideTypeSwitch},
	cache.ResourceEventHandlerFuncs{DeleteFunc: defaultOfTypeSwitch},
	cache.ResourceEventHandlerFuncs{DeleteFunc: panicUnlessPod},
	cache.ResourceEventHandlerFuncs{DeleteFunc: panicUnlessPodOrTombstone},
	cache.ResourceEventHandlerFuncs{DeleteFunc: panicInTypeSwitch},
	cache.ResourceEventHandlerFuncs{DeleteFunc: keyFuncThatRejects},
	cache.ResourceEventHandlerFuncs{DeleteFunc: keyFuncThatUnwraps},
	cache.ResourceEventHandlerFuncs{DeleteFunc: accessorFirst},
	cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) { generic[*corev1.Pod](obj) }},
	cache.ResourceEventHandlerFuncs{AddFunc: inCallee, DeleteFunc: func(obj any) { inCallee(obj) }},
	cache.FilteringResourceEventHandler{FilterFunc: filterAsserts},
	cache.FilteringResourceEventHandler{
		FilterFunc: func(obj any) bool { _, ok := obj.(*corev1.Pod); return ok },
		Handler:    cache.ResourceEventHandlerFuncs{DeleteFunc: behindFilter},
	},
}

var Predicate = predicate.Funcs{
	DeleteFunc: func(e event.DeleteEvent) bool { return e.Object.(*corev1.Pod).Spec.HostNetwork },
}

func added(obj any) { fmt.Println(obj.(*corev1.Pod).Name) }

func asserted(obj any) {
	fmt.Println(obj.(*corev1.Pod).Name) // want `.obj. is asserted .* can be a tombstone`
}

func assertedToInterface(obj any) {
	fmt.Println(obj.(metav1.Object).GetName()) // want `.obj. is asserted .* can be a tombstone`
}

func unwrapped(obj any) {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
		if obj == nil {
			return
		}
	}
	fmt.Println(obj.(*corev1.Pod).Name)
}

func unwrappedButMayBeEmpty(obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		tombstone := obj.(cache.DeletedFinalStateUnknown)
		pod = tombstone.Obj.(*corev1.Pod) // want `.tombstone\.Obj. is asserted .* is nil in some tombstones`
	}
	fmt.Println(pod.Name)
}

func lastState(obj any) any {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		return tombstone.Obj
	}
	return obj
}

func unwrappedByHelper(obj any) {
	if last := lastState(obj); last != nil {
		fmt.Println(last.(*corev1.Pod).Name)
	}
}

func skipped(obj any) {
	if _, missed := obj.(cache.DeletedFinalStateUnknown); missed {
		return
	}
	fmt.Println(obj.(*corev1.Pod).Name)
}

func onlyLogged(obj any) {
	if _, missed := obj.(cache.DeletedFinalStateUnknown); missed {
		fmt.Println("missed a delete")
	}
	fmt.Println(obj.(*corev1.Pod).Name) // want `.obj. is asserted .* can be a tombstone`
}

func testedForPointer(obj any) {
	if _, missed := obj.(*cache.DeletedFinalStateUnknown); missed {
		return
	}
	fmt.Println(obj.(*corev1.Pod).Name) // want `.obj. is asserted .* can be a tombstone`
}

func insideTypeSwitch(obj any) {
	switch obj.(type) {
	case *corev1.Pod:
		fmt.Println(obj.(*corev1.Pod).Name)
	}
}

func defaultOfTypeSwitch(obj any) {
	switch t := obj.(type) {
	case cache.DeletedFinalStateUnknown:
		fmt.Println(t.Key)
	default:
		fmt.Println(t.(*corev1.Pod).Name, obj.(*corev1.Pod).Name)
	}
}

func panicUnlessPod(obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		panic("not a pod") // want `a tombstone leads to a panic`
	}
	fmt.Println(pod.Name)
}

func panicUnlessPodOrTombstone(obj any) {
	if _, ok := obj.(*corev1.Pod); !ok {
		if _, ok := obj.(cache.DeletedFinalStateUnknown); !ok {
			panic("neither a pod nor a tombstone")
		}
	}
}

func panicInTypeSwitch(obj any) {
	switch obj.(type) {
	case *corev1.Pod:
	default:
		panic("not a pod") // want `a tombstone leads to a panic`
	}
}

func keyFuncThatRejects(obj any) {
	if _, err := cache.MetaNamespaceKeyFunc(obj); err != nil {
		panic(err) // want `a tombstone leads to a panic`
	}
}

func keyFuncThatUnwraps(obj any) {
	if _, err := cache.DeletionHandlingMetaNamespaceKeyFunc(obj); err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
}

func accessorFirst(obj any) {
	if _, err := meta.Accessor(obj); err != nil {
		return
	}
	fmt.Println(obj.(*corev1.Pod).Name)
}

func generic[T metav1.Object](obj any) {
	fmt.Println(obj.(T).GetName()) // want `.obj. is asserted .* can be a tombstone`
}

func inCallee(obj any) {
	fmt.Println(obj.(*corev1.Pod).Name) // want `.obj. is asserted .* can be a tombstone`
}

func filterAsserts(obj any) bool {
	return obj.(*corev1.Pod).Spec.HostNetwork // want `.obj. is asserted .* can be a tombstone`
}

func behindFilter(obj any) { fmt.Println(obj.(*corev1.Pod).Name) }
