// Package none has slow handlers that a queue would make worse, so it has no golden.
package none

import (
	"context"
	"os"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/testdata/heavyhandler/operator"
	"example.com/testdata/heavyhandler/store"
)

type funcs = cache.ResourceEventHandlerFuncs

// The lister has just been asked.
func readsOnMiss(ctx context.Context, nodes corelisters.NodeLister, api typedcore.CoreV1Interface) cache.ResourceEventHandler {
	return cache.FilteringResourceEventHandler{FilterFunc: func(any) bool {
		if _, err := nodes.Get("a"); err == nil {
			return true
		}
		_, err := api.Nodes().Get(ctx, "a", metav1.GetOptions{}) // want `filter reads .*NodeInterface.Get`
		return err == nil
	}}
}

// A lister would give nil where the client gives an empty node.
func ignoresError(ctx context.Context, nodes corelisters.NodeLister, api typedcore.CoreV1Interface) cache.ResourceEventHandler {
	return cache.FilteringResourceEventHandler{FilterFunc: func(any) bool {
		node, _ := api.Nodes().Get(ctx, "a", metav1.GetOptions{}) // want `filter reads .*NodeInterface.Get`
		return node.Spec.Unschedulable
	}}
}

func isDeferred() funcs {
	return funcs{AddFunc: func(any) {
		defer os.Remove("state") // want `file I/O \(.os.Remove.\)`
	}}
}

func handsErrorOn() funcs {
	return funcs{AddFunc: func(any) {
		report(os.Remove("state")) // want `file I/O \(.os.Remove.\)`
	}}
}

func report(error) {}

func onlyPauses() funcs {
	return funcs{AddFunc: func(any) {
		time.Sleep(time.Second) // want `sleeps \(.time.Sleep.\)`
	}}
}

func holdsLock(mu *sync.Mutex) funcs {
	return funcs{AddFunc: func(obj any) {
		mu.Lock()
		_, _ = pods.Create(context.TODO(), obj.(*corev1.Pod), metav1.CreateOptions{}) // want `writes .*PodInterface.Create`
		mu.Unlock()
	}}
}

var pods typedcore.PodInterface

func calledAtStart(any) {
	_ = os.Remove("state") // want `calledAtStart. does file I/O`
}

func Start() funcs {
	calledAtStart(nil)
	return funcs{AddFunc: calledAtStart}
}

func sharesMapWithDelete() funcs {
	cleaned := map[any]bool{}
	return funcs{
		AddFunc: func(obj any) {
			_ = os.Remove("state") // want `file I/O \(.os.Remove.\)`
			cleaned[obj] = true
		},
		DeleteFunc: func(obj any) { delete(cleaned, obj) },
	}
}

func sharesObjectWithAdd(active *store.Set) funcs {
	return funcs{
		AddFunc: func(obj any) { active.Add(obj) },
		DeleteFunc: func(obj any) {
			_ = os.Remove("state") // want `file I/O \(.os.Remove.\)`
			active.Remove(obj)
		},
	}
}

// The grant would be made after it has been taken back.
func siblingStaysInline() funcs {
	return funcs{
		AddFunc:    func(any) { _ = os.Mkdir("grant", 0o700) }, // want `file I/O \(.os.Mkdir.\)`
		DeleteFunc: func(any) { _ = os.Remove("grant") },       //ctrlvet:ignore heavyhandler it must be gone at once
	}
}

func isAwaited(informer cache.SharedInformer, known *sync.Map) cache.InformerSynced {
	registration, _ := informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		if os.Mkdir(obj.(*corev1.Pod).Name, 0o700) == nil { // want `file I/O \(.os.Mkdir.\)`
			known.Store(obj, true)
		}
	}})
	return registration.HasSynced
}

func isLong() funcs {
	return funcs{AddFunc: func(any) {
		pod, _ := pods.Get(context.TODO(), "a", metav1.GetOptions{}) // want `reads .*PodInterface.Get`
		klog.Info(`








































		`, pod)
	}}
}

// Nothing else is waiting, and there is no error to retry on.
func gainsNothing() funcs {
	return funcs{AddFunc: func(obj any) {
		store.Save(obj) // want `store.Save → os.WriteFile`
	}}
}

var imported = funcs{AddFunc: store.Remover()} // want "add handler `store.Remover` does file I/O"

func suppliesReader(mgr ctrl.Manager) *operator.Reconciler {
	return &operator.Reconciler{Reader: mgr.GetAPIReader()} // want `with this value, map func`
}

func isTested(obj any) {
	_ = os.Mkdir(obj.(*corev1.Pod).Name, 0o700) // want `isTested. does file I/O`
}

var tested = []funcs{{AddFunc: isTested}, {AddFunc: isTested}}

func jumpsBack() funcs {
	return funcs{AddFunc: func(obj any) {
	again:
		if os.Remove(obj.(*corev1.Pod).Name) != nil { // want `does file I/O`
			goto again
		}
	}}
}
