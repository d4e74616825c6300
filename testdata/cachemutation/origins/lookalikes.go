package origins

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	appslisters "k8s.io/client-go/listers/apps/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

func listerExpansion(sets appslisters.ReplicaSetLister, pod *corev1.Pod) {
	owners, _ := sets.GetPodReplicaSets(pod)
	owners[0], owners[1] = owners[1], owners[0]
	owners[0].Spec.MinReadySeconds = 0 // want `from .ReplicaSetLister.GetPodReplicaSets`
}

func mutationCache(nodes cache.MutationCache) {
	item, _, _ := nodes.GetByKey("a")
	item.(*corev1.Node).Spec.Unschedulable = true // want `from .MutationCache.GetByKey`
}

type inventory struct {
	cache.Indexer
	assumed, watched cache.Store
}

func newStore() cache.Store { return cache.NewStore(cache.MetaNamespaceKeyFunc) }

func newInventory(assumed, watched cache.Store) *inventory {
	return &inventory{Indexer: cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil), assumed: assumed, watched: watched}
}

func wireInventory(informer cache.SharedInformer) *inventory {
	return newInventory(newStore(), informer.GetStore())
}

func (i *inventory) embeddedOwnStore() { i.List()[0].(*corev1.Node).Spec.Unschedulable = true }

func (i *inventory) ownStorePassedIn() { i.assumed.List()[0].(*corev1.Node).Spec.Unschedulable = true }

func (i *inventory) informersStorePassedIn() {
	i.watched.List()[0].(*corev1.Node).Spec.Unschedulable = true // want `from .Store.List`
}

type (
	copySource interface {
		List(labels.Selector) ([]*corev1.Node, error)
	}
	cacheSource interface {
		List(labels.Selector) ([]*corev1.Node, error)
	}
	copying    struct{ nodes corelisters.NodeLister }
	forwarding struct{ nodes corelisters.NodeLister }
)

var (
	_ copySource  = copying{}
	_ cacheSource = forwarding{}
)

func (c copying) List(selector labels.Selector) ([]*corev1.Node, error) {
	nodes, err := c.nodes.List(selector)
	for i, node := range nodes {
		nodes[i] = node.DeepCopy()
	}
	return nodes, err
}

func (f forwarding) List(selector labels.Selector) ([]*corev1.Node, error) {
	return f.nodes.List(selector)
}

func listerThatCopies(source copySource) {
	nodes, _ := source.List(labels.Everything())
	nodes[0].Spec.Unschedulable = true
}

func listerThatForwards(source cacheSource) {
	nodes, _ := source.List(labels.Everything())
	nodes[0].Spec.Unschedulable = true // want `from .forwarding.List → NodeLister.List`
}

func getOrMake(nodes corelisters.NodeLister) (node *corev1.Node, made bool) {
	if node, err := nodes.Get("a"); err == nil {
		return node, false
	}
	return &corev1.Node{}, true
}

func changedIfMade(nodes corelisters.NodeLister) {
	if node, made := getOrMake(nodes); made {
		node.Name = "a"
	}
}

func changedIfFound(nodes corelisters.NodeLister) {
	if node, made := getOrMake(nodes); !made {
		node.Spec.Unschedulable = true // want `from .getOrMake`
	}
}

func fetch(ctx context.Context, api typedcore.NodeInterface, nodes corelisters.NodeLister, live bool) (*corev1.Node, error) {
	if live {
		return api.Get(ctx, "a", metav1.GetOptions{})
	}
	return nodes.Get("a")
}

func liveOnRequest(ctx context.Context, api typedcore.NodeInterface, nodes corelisters.NodeLister) {
	node, _ := fetch(ctx, api, nodes, true)
	node.Spec.Unschedulable = true
}

// copyingNodes copies in Get, and leaves List to the lister that it embeds.
type copyingNodes struct{ corelisters.NodeLister }

func (l copyingNodes) Get(name string) (*corev1.Node, error) {
	node, err := l.NodeLister.Get(name)
	return node.DeepCopy(), err
}

type wrapped struct{ nodes corelisters.NodeLister }

func newWrapped(nodes corelisters.NodeLister) *wrapped { return &wrapped{nodes: copyingNodes{nodes}} }

func (w *wrapped) wrapperInListersField() {
	node, _ := w.nodes.Get("a")
	node.Spec.Unschedulable = true
	all, _ := w.nodes.List(labels.Everything())
	all[0].Spec.Unschedulable = true // want `from .NodeLister.List`
}
