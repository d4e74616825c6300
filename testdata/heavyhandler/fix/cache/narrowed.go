package cache

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// A finder's clients were given their namespace by whoever made it.
type finder struct {
	secretAPI typedcore.SecretInterface
	secrets   corelisters.SecretNamespaceLister
	nodeAPI   typedcore.NodeInterface
	nodes     corelisters.NodeLister
	queue     workqueue.TypedInterface[string]
}

func (f *finder) hasNarrowedLister(obj any) {
	secret, err := f.secretAPI.Get(context.TODO(), obj.(*corev1.Pod).Name, metav1.GetOptions{}) // want `hasNarrowedLister. reads`
	if err == nil {
		f.queue.Add(secret.Name)
	}
}

func (f *finder) nodeOf(pod *corev1.Pod) (*corev1.Node, error) {
	return f.nodeAPI.Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{})
}

func (f *finder) helperReturnsRead(obj any) {
	node, err := f.nodeOf(obj.(*corev1.Pod)) // want `helperReturnsRead. reads`
	if err == nil {
		f.queue.Add(node.Name)
	}
}

func (f *finder) watch(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: f.hasNarrowedLister})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: f.helperReturnsRead})
}

func listerIsWider(ctx context.Context, api typedcore.PodInterface, pods corelisters.PodLister) cache.FilteringResourceEventHandler {
	klog.InfoS("Filtering", "cached", pods != nil)
	return cache.FilteringResourceEventHandler{FilterFunc: func(any) bool {
		list, err := api.List(ctx, metav1.ListOptions{}) // want `filter reads .*PodInterface.List`
		return err == nil && len(list.Items) > 0
	}}
}

func (f *finder) secretOf(name string) (*corev1.Secret, error) {
	return f.secretAPI.Get(context.TODO(), name, metav1.GetOptions{})
}

func (f *finder) callerChangesResult() cache.FilteringResourceEventHandler {
	return cache.FilteringResourceEventHandler{FilterFunc: func(any) bool {
		secret, err := f.secretOf("token") // want `filter reads .*finder.secretOf`
		if err != nil {
			return false
		}
		delete(secret.Data, "old")
		return len(secret.Data) > 0
	}}
}
