// Package origins has one function for each way to come by a cache's object.
package origins

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic/dynamiclister"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/listers"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func typedLister(nodes corelisters.NodeLister) {
	node, _ := nodes.Get("a")
	node.Spec.Unschedulable = true // want `^.node. shares memory with an informer's cache \(from .NodeLister.Get.\), so the write to .Spec.Unschedulable. reaches every other reader; change a DeepCopy instead \(cachemutation\)$`
}

func liveRead(ctx context.Context, cs kubernetes.Interface) {
	node, _ := cs.CoreV1().Nodes().Get(ctx, "a", metav1.GetOptions{})
	node.Spec.Unschedulable = true
}

func listerWithLiveFallback(ctx context.Context, cs kubernetes.Interface, nodes corelisters.NodeLister) {
	node, err := nodes.Get("a")
	if apierrors.IsNotFound(err) {
		node, err = cs.CoreV1().Nodes().Get(ctx, "a", metav1.GetOptions{})
	}
	if err != nil {
		return
	}
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
}

func listerThenLiveRead(ctx context.Context, cs kubernetes.Interface, nodes corelisters.NodeLister) {
	node, err := nodes.Get("a")
	if err != nil || node.Spec.Unschedulable {
		return
	}
	node, _ = cs.CoreV1().Nodes().Get(ctx, node.Name, metav1.GetOptions{})
	node.Spec.Unschedulable = true
}

func listedItem(pods corelisters.PodLister) {
	all, _ := pods.List(labels.Everything())
	for i := range all {
		all[i].Spec.NodeName = "" // want `.all\[i\]. shares memory with an informer's cache \(from .PodLister.List.\)`
	}
}

func listedSlice(pods corelisters.PodLister) []*corev1.Pod {
	all, _ := pods.List(labels.Everything())
	all[0], all[1] = all[1], nil
	return append(all[:1], all[2:]...)
}

func genericLister(lister cache.GenericLister) {
	obj, _ := lister.ByNamespace("a").Get("b")
	obj.(*unstructured.Unstructured).SetName("c") // want `from .GenericNamespaceLister.Get`
}

func dynamicLister(lister dynamiclister.Lister) {
	all, _ := lister.List(labels.Everything())
	for _, u := range all {
		u.SetResourceVersion("") // want `^.u. shares .* write to .Object.`
	}
}

func resourceIndexer(pods listers.ResourceIndexer[*corev1.Pod]) {
	pod, _ := pods.Get("a")
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
}

// podGetter is a lister narrowed to what its user needs.
type podGetter interface {
	Get(name string) (*corev1.Pod, error)
	List(selector labels.Selector) ([]*corev1.Pod, error)
}

func narrowedLister(pods podGetter) {
	pod, _ := pods.Get("a")
	pod.Finalizers = nil // want `^.pod. shares .* write to .Finalizers.`
}

// copyingLister has a lister's shape, but what it does can be seen.
type copyingLister struct{ nodes corelisters.NodeLister }

func (l copyingLister) Get(name string) (*corev1.Node, error) {
	node, err := l.nodes.Get(name)
	return node.DeepCopy(), err
}

func (l copyingLister) List(labels.Selector) ([]*corev1.Node, error) { return nil, nil }

func handWrittenLister(nodes copyingLister) {
	node, _ := nodes.Get("a")
	node.Spec.Unschedulable = true
}

func indexer(informer cache.SharedIndexInformer) {
	items, _ := informer.GetIndexer().ByIndex("node", "a")
	for _, item := range items {
		if pod, ok := item.(*corev1.Pod); ok {
			pod.Spec.NodeName = "" // want `from .Indexer.ByIndex`
		}
	}
}

func listAll(store cache.Store) {
	_ = cache.ListAll(store, labels.Everything(), func(item any) {
		item.(*corev1.Pod).Spec.NodeName = "" // want `from .cache.ListAll`
	})
}

// A store that no informer fills is the program's own.
type assumed struct{ pods cache.Store }

func newAssumed() *assumed { return &assumed{pods: cache.NewStore(cache.MetaNamespaceKeyFunc)} }

func (a *assumed) ownStore(key string) {
	item, _, _ := a.pods.GetByKey(key)
	item.(*corev1.Pod).Spec.NodeName = ""
}

func copyingClient(ctx context.Context, c client.Client) {
	var pods corev1.PodList
	_ = c.List(ctx, &pods, client.InNamespace("a"), &client.ListOptions{UnsafeDisableDeepCopy: new(false)})
	for i := range pods.Items {
		pods.Items[i].Labels["a"] = "b"
	}
}

func listWithoutCopy(ctx context.Context, c client.Client) {
	var pods corev1.PodList
	_ = c.List(ctx, &pods, client.UnsafeDisableDeepCopy)
	for i := range pods.Items {
		pods.Items[i].Spec.NodeName = ""
		pods.Items[i].Labels["a"] = "b" // want `from List with UnsafeDisableDeepCopy\), so the write to .Labels. `
	}
}

func listOptionsWithoutCopy(ctx context.Context, c client.Client) {
	pods := &corev1.PodList{}
	options := &client.ListOptions{UnsafeDisableDeepCopy: new(true)}
	_ = c.List(ctx, pods, options)
	for _, pod := range pods.Items {
		pod.Spec.Containers[0].Image = "" // want `^.pod. shares .* write to .Spec.Containers.Image.`
	}
}

func getWithoutCopy(ctx context.Context, c client.Client, key client.ObjectKey) {
	var pod corev1.Pod
	_ = c.Get(ctx, key, &pod, client.UnsafeDisableDeepCopy)
	delete(pod.Labels, "a") // want `from Get with UnsafeDisableDeepCopy`
}

func getAgainWithCopy(ctx context.Context, c client.Client, key client.ObjectKey) {
	var pod corev1.Pod
	_ = c.Get(ctx, key, &pod, client.UnsafeDisableDeepCopy)
	_ = c.Get(ctx, key, &pod)
	delete(pod.Labels, "a")
}

type nodeGetter interface {
	Get(name string) (*corev1.Node, error)
}

type wired struct {
	getter nodeGetter
	get    func(string) (*corev1.Node, error)
}

func newWired(nodes corelisters.NodeLister) *wired { return &wired{getter: nodes, get: nodes.Get} }

func (w *wired) listerBehindInterface() {
	node, _ := w.getter.Get("a")
	node.Spec.Unschedulable = true // want `from .NodeLister.Get`
}

func (w *wired) listerBehindFunc() {
	node, _ := w.get("a")
	node.Spec.Unschedulable = true // want `from .NodeLister.Get`
}

type counter struct{ N int }

func itemThatIsNoObject(store cache.Store) {
	item, _, _ := store.GetByKey("a")
	item.(*counter).N++
}
