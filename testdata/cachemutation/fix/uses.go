package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (c *controller) save(ctx context.Context, node *corev1.Node) error {
	_, err := c.api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (c *controller) sentByHelper(ctx context.Context, key string) error {
	item, exists, err := c.store.GetByKey(key)
	if !exists {
		return err
	}
	node := item.(*corev1.Node)
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
	return c.save(ctx, node)
}

func (c *controller) sentByGoroutine(ctx context.Context) {
	nodes, _ := c.nodes.List(labels.Everything())
	for _, node := range nodes {
		go func(n *corev1.Node) {
			n.Spec.Unschedulable = true // want `^.n. shares .* write to .Spec.Unschedulable.`
			_ = c.save(ctx, n)
		}(node)
	}
}

func (c *controller) itemByIndex(ctx context.Context) {
	nodes, _ := c.nodes.List(labels.Everything())
	for i := range nodes {
		if nodes[i].Spec.Unschedulable {
			continue
		}
		nodes[i].Spec.Unschedulable = true // want `^.nodes\[i\]. shares .* write to .Spec.Unschedulable.`
		_ = c.save(ctx, nodes[i])
	}
}

func (c *controller) changesAddUp(ctx context.Context, name string, keys []string) {
	cached, _ := c.nodes.Get(name)
	for _, key := range keys {
		node := cached
		delete(node.Labels, key) // want `^.node. shares .* write to .Labels.`
		_ = c.save(ctx, node)
	}
}

func (c *controller) meantAsCopy(ctx context.Context, api client.Client, name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	updated := node
	updated.Spec.Unschedulable = true // want `^.updated. shares .* write to .Spec.Unschedulable.`
	klog.InfoS("Cordoning", "node", node.Name)
	return api.Patch(ctx, updated, client.MergeFrom(node))
}

func (c *controller) meantAsOld(ctx context.Context, api client.Client, name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	old := node
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
	return api.Patch(ctx, node, client.MergeFrom(old))
}

func (c *controller) secondNameIsSent(ctx context.Context, api typedcore.PodsGetter, pods corelisters.PodNamespaceLister) error {
	pod, err := pods.Get("a")
	if err != nil {
		return err
	}
	current := pod
	pod.Spec.NodeName = "" // want `^.pod. shares .* write to .Spec.NodeName.`
	_, err = api.Pods(pod.Namespace).Update(ctx, current, metav1.UpdateOptions{})
	return err
}

func (c *controller) anotherKindIsSent(ctx context.Context, api client.Client, name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	node.Labels["seen"] = "true" // want `^.node. shares .* write to .Labels.`
	report := &corev1.ConfigMap{Data: node.Labels}
	return api.Create(ctx, report)
}

func (c *controller) remember(node *corev1.Node) { c.Current = node }

func (c *controller) beforeHelperKeepsIt(name string) {
	node, _ := c.nodes.Get(name)
	c.remember(node)
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
}

func (c *controller) beforeQueueKeepsIt(queue workqueue.TypedInterface[*corev1.Node], name string) {
	node, _ := c.nodes.Get(name)
	queue.Add(node)
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
}

func beforeTypeSwitch(ctx context.Context, lister cache.GenericLister, api client.Client, name string) error {
	obj, err := lister.Get(name)
	if err != nil {
		return err
	}
	switch o := obj.(type) {
	case *corev1.Node:
		o.Spec.Unschedulable = true // want `^.o. shares .* write to .Spec.Unschedulable.`
	case *corev1.Pod:
		o.Spec.NodeName = ""
	}
	return api.Update(ctx, obj.(client.Object))
}

// A missing object is a nil interface, which has no DeepCopyObject.
func noFixWhenSwitchMeetsNil(lister cache.GenericLister, name string) any {
	obj, _ := lister.Get(name)
	switch o := obj.(type) {
	case *corev1.Node:
		o.Spec.Unschedulable = true // want `^.o. shares .* write to .Spec.Unschedulable.`
	case *corev1.Pod:
		o.Spec.NodeName = ""
	}
	return obj
}

func (c *controller) load(name string) *corev1.Node {
	node, _ := c.nodes.Get(name)
	c.remember(node)
	return node
}

func (c *controller) noFixWhenGetterKeepsIt(ctx context.Context, name string) error {
	node := c.load(name)
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
	klog.InfoS("Cordoning", "node", node)
	return c.save(ctx, c.Current)
}

// The worker counts on finding the change in the cache.
func noFixWhenOnlyTheCacheShowsIt(queue workqueue.TypedInterface[string]) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		node := obj.(*corev1.Node)
		node.Spec.Taints = nil // want `^.node. shares .* write to .Spec.Taints.`
		queue.Add(node.Name)
	}}
}

func markSeen(node *corev1.Node) {
	if node.Labels == nil {
		node.Labels = map[string]string{}
	}
	node.Labels["seen"] = "true"
}

func (c *controller) noFixWhenHelperOnlyChangesIt(name string) {
	if node, err := c.nodes.Get(name); err == nil {
		markSeen(node) // want `^.node. shares .* write to .Labels.`
	}
}
