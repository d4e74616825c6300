// Package strict has the handlers that only -heavyhandler.strict reports.
package strict

import (
	"context"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	pods   corelisters.PodLister
	store  cache.Indexer
	cached client.Client
	scheme *runtime.Scheme
	events chan any
)

func toPod(obj any) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(obj.(*unstructured.Unstructured).Object, &corev1.Pod{})
}

func offer(obj any) {
	select {
	case events <- obj:
	default:
	}
}

func sendOrStop(ctx context.Context, obj any) {
	select {
	case events <- obj:
	case <-ctx.Done():
	}
}

func listsThenSleeps() {
	_ = store.List()
	time.Sleep(time.Second)
}

func both(any) {
	listsThenSleeps() // want `sleeps \(.listsThenSleeps → time.Sleep.\)`
}

var heavy = []cache.ResourceEventHandlerFuncs{
	{AddFunc: func(any) { _, _ = pods.List(labels.Everything()) }},                                        // want `lists a cache \(.PodLister.List.\)`
	{AddFunc: func(any) { _ = store.List() }},                                                             // want `lists a cache \(.*List.\)`
	{AddFunc: func(any) { _, _ = store.ByIndex("node", "a") }},                                            // want `lists a cache \(.*ByIndex.\)`
	{AddFunc: func(any) { _ = cached.List(context.TODO(), &corev1.PodList{}) }},                           // want `lists a cache \(.*List.\)`
	{AddFunc: func(obj any) { _ = toPod(obj) }},                                                           // want `converts an unstructured object \(.toPod → `
	{AddFunc: func(obj any) { _ = scheme.Convert(obj.(*unstructured.Unstructured), &corev1.Pod{}, nil) }}, // want `converts an unstructured object \(.*Convert.\)`
	{AddFunc: func(obj any) { events <- obj }},                                                            // want `sends on a channel \(.*events<-.\)`
	{AddFunc: func(obj any) { sendOrStop(context.TODO(), obj) }},                                          // want `sends on a channel \(.sendOrStop → events<-.\)`
	{AddFunc: both},
	{AddFunc: func(any) { _, _ = os.Stat("state") }}, // want `looks up a file \(.os.Stat.\)`
}

var light = []cache.ResourceEventHandlerFuncs{
	{AddFunc: func(any) { _, _ = pods.Pods("a").Get("b") }},
	{AddFunc: func(any) { _, _, _ = store.GetByKey("a/b") }},
	{AddFunc: func(any) { _ = cached.Get(context.TODO(), client.ObjectKey{}, &corev1.Pod{}) }},
	{AddFunc: func(obj any) { _ = scheme.Convert(obj.(*corev1.Pod), &corev1.Pod{}, nil) }},
	{AddFunc: offer},
}
