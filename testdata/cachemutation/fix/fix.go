// Package fix has one function for each decision that the fix makes.
package fix

import (
	"context"
	"sort"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

type controller struct {
	api     typedcore.NodeInterface
	nodes   corelisters.NodeLister
	store   cache.Store
	Current *corev1.Node
}

func (c *controller) update(ctx context.Context, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	_, err := c.api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (c *controller) afterGuards(ctx context.Context, name string) error {
	node, err := c.nodes.Get(name)
	if err != nil || node.Spec.Unschedulable {
		return err
	}
	klog.InfoS("Cordoning", "node", klog.KObj(node))

	// Keep new pods away.
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
	_, err = c.api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (c *controller) beforeBothBranches(ctx context.Context, name string, drain bool) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	if drain {
		node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
	} else {
		node.Spec.Taints = nil
	}
	_, err = c.api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (c *controller) insideOnlyBranch(ctx context.Context, name string) (err error) {
	if node, _ := c.nodes.Get(name); node != nil && !node.Spec.Unschedulable {
		node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
		_, err = c.api.Update(ctx, node, metav1.UpdateOptions{})
	}
	return err
}

func (c *controller) beforeAliasAndLoop(ctx context.Context, name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	spec := &node.Spec
	for i := range spec.Taints {
		spec.Taints[i].Value = "" // want `^.spec. shares .* write to .Spec.Taints.Value.`
	}
	_, err = c.api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (c *controller) beforeClosure(ctx context.Context, name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	cordon := func() {
		node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
	}
	cordon()
	_, err = c.api.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (c *controller) eachItem(ctx context.Context) error {
	nodes, err := c.nodes.List(labels.Everything())
	for _, node := range nodes {
		if node.Spec.Unschedulable {
			continue
		}
		node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
		_, err = c.api.Update(ctx, node, metav1.UpdateOptions{})
	}
	klog.InfoS("Cordoned", "nodes", len(nodes))
	return err
}

func (c *controller) sliceKeepsItsChanges() []*corev1.Node {
	nodes, _ := c.nodes.List(labels.Everything())
	for _, node := range nodes {
		node.ManagedFields = nil // want `^.node. shares .* write to .ManagedFields.`
	}
	return nodes
}

func (c *controller) sliceVisitedTwice() {
	nodes, _ := c.nodes.List(labels.Everything())
	for range 2 {
		for _, node := range nodes {
			node.Generation++ // want `^.node. shares .* write to .Generation.`
			klog.InfoS("Bumped", "generation", node.Generation)
		}
	}
}

func (c *controller) onlyHandedOn(ctx context.Context, name string) error {
	node, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	return c.update(ctx, node) // want `^.node. shares .* write to .Spec.Unschedulable.`
}

func (c *controller) handedOnInLoop(ctx context.Context, name string) {
	node, _ := c.nodes.Get(name)
	for range 2 {
		_ = c.update(ctx, node) // want `^.node. shares .* write to .Spec.Unschedulable.`
	}
}

func (c *controller) storeItem(ctx context.Context, key string) error {
	item, exists, err := c.store.GetByKey(key)
	if !exists {
		return err
	}
	return c.update(ctx, item.(*corev1.Node)) // want `^.item. shares .* write to .Spec.Unschedulable.`
}

func (c *controller) shallowCopy(ctx context.Context, name string) error {
	cached, err := c.nodes.Get(name)
	if err != nil {
		return err
	}
	node := *cached
	node.Labels["a"] = "b" // want `^.node. shares .* write to .Labels.`
	_, err = c.api.Update(ctx, &node, metav1.UpdateOptions{})
	return err
}

func (c *controller) plainSlice(name string) []string {
	node, _ := c.nodes.Get(name)
	names := node.Finalizers
	sort.Strings(names) // want `^.names. shares .* write to .Finalizers.`
	return names
}

func (c *controller) itemOfUncopiedList(ctx context.Context, api client.Client) error {
	var nodes corev1.NodeList
	err := api.List(ctx, &nodes, client.UnsafeDisableDeepCopy)
	for _, node := range nodes.Items {
		node.Labels["a"] = "b" // want `^.node. shares .* write to .Labels.`
		err = api.Update(ctx, &node)
	}
	return err
}

var bothObjects = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	e.ObjectOld.SetResourceVersion("") // want `^.e.ObjectOld. shares .* write to .ResourceVersion.`
	e.ObjectNew.SetResourceVersion("") // want `^.e.ObjectNew. shares .* write to .ResourceVersion.`
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration()
}}

func strip(nodes ...*corev1.Node) {
	for _, node := range nodes {
		node.ManagedFields = nil
	}
}

func stripBoth(old, node *corev1.Node) { strip(old, node) }

var bothArguments = cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
	old, node := before.(*corev1.Node), after.(*corev1.Node)
	stripBoth(old, node) // want `^.old. shares .* write to .ManagedFields.` `^.node. shares .* write to .ManagedFields.`
	klog.InfoS("Updated", "old", old, "new", node)
}}

var bothInOneArgument = cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
	old, node := before.(*corev1.Node), after.(*corev1.Node)
	strip(old, node) // want `^.old. shares .* write to .ManagedFields.` `^.node. shares .* write to .ManagedFields.`
}}

// A copy would leave the field with the unchanged node.
func (c *controller) noFixThroughField(name string) {
	c.Current, _ = c.nodes.Get(name)
	c.Current.Spec.Unschedulable = true // want `^.c.Current. shares .* write to .Spec.Unschedulable.`
}

// A copy would hide the change from item.
func (c *controller) noFixWhenOriginalIsUsed(key string) any {
	item, _, _ := c.store.GetByKey(key)
	node := item.(*corev1.Node)
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
	return item
}

// No one statement comes after both reads.
func (c *controller) noFixWhenReadAgain(name string) {
	var node *corev1.Node
	for range 2 {
		if node != nil {
			node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
		}
		node, _ = c.nodes.Get(name)
	}
}
