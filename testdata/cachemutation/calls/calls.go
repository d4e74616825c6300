// Package calls has functions in which the read and the write are apart.
package calls

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"

	"example.com/testdata/cachemutation/library"
)

type controller struct {
	nodes corelisters.NodeLister
	sync  func(*corev1.Node)
	hook  func(*corev1.Node)
}

func newController(informer cache.SharedIndexInformer) *controller {
	c := &controller{}
	c.sync = c.drain
	library.Sync = c.drain
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: library.Strip, // want `the write to .ManagedFields. in .library.Strip`
	})
	return c
}

func (c *controller) drain(node *corev1.Node) { node.Spec.Taints = nil }

func (c *controller) importedGetterAndWriter() {
	node, _ := library.Cached(c.nodes)
	library.Cordon(node) // want `\(from .library.Cached → NodeLister.Get.\), so the write to .Spec.Unschedulable. in .library.Cordon → cordon. reaches`
}

func (c *controller) importedCopies() {
	node, _ := library.Copied(c.nodes)
	library.Cordon(node)
	node, _ = library.Cached(c.nodes)
	library.Cordoned(node).Name = ""
}

// The fault is reported where the read and the write meet, not in callers.
func (c *controller) caller() { c.importedGetterAndWriter() }

func (c *controller) funcField() {
	node, _ := c.nodes.Get("a")
	c.sync(node) // want `in .controller.drain`
}

func (c *controller) unknownFuncField() {
	node, _ := c.nodes.Get("a")
	c.hook(node)
}

func (c *controller) stateMachine() {
	node, _ := c.nodes.Get("a")
	library.NewState(node).Execute() // want `controller.drain. reaches`
}

type scope struct {
	node  *corev1.Node
	notes map[string]string
}

func newScope(node *corev1.Node) *scope { return &scope{node: node, notes: map[string]string{}} }

func (s *scope) note()                 { s.notes["a"] = s.node.Name }
func (s *scope) cordon()               { s.node.Spec.Unschedulable = true }
func (s *scope) own()                  { s.node = s.node.DeepCopy() }
func (s *scope) set(node *corev1.Node) { s.node = node }

func (c *controller) heldInStruct() {
	node, _ := c.nodes.Get("a")
	s := newScope(node)
	s.note()
	s.cordon() // want `.s. shares memory .* in .scope.cordon`
}

func (c *controller) storedByCallee() {
	node, _ := c.nodes.Get("a")
	var s scope
	s.set(node)
	s.cordon() // want `in .scope.cordon`
}

func (c *controller) copiedByCallee() {
	node, _ := c.nodes.Get("a")
	s := newScope(node)
	s.own()
	s.cordon()
}

func byValue(node corev1.Node) {
	node.Name = ""
	node.Annotations = maps.Clone(node.Annotations)
	node.Annotations["a"] = "b"
}

func byValueIntoMap(meta metav1.ObjectMeta) { meta.Labels["a"] = "b" }

func (c *controller) passedByValue() {
	node, _ := c.nodes.Get("a")
	byValue(*node)
	byValueIntoMap(node.ObjectMeta) // want `in .byValueIntoMap`
}

func mergeInto(into map[string]string, from ...map[string]string) map[string]string {
	for _, m := range from {
		maps.Copy(into, m)
	}
	return into
}

func (c *controller) merge() {
	node, _ := c.nodes.Get("a")
	mergeInto(map[string]string{}, node.Labels)["a"] = "b"
	mergeInto(node.Labels, node.Annotations) // want `in .mergeInto → maps.Copy`
}

func first[T any](items []T) T { return items[0] }

func rename[T metav1.Object](objects ...T) {
	for _, obj := range objects {
		obj.SetName("a")
	}
}

func (c *controller) generics() {
	all, _ := c.nodes.List(labels.Everything())
	rename(&corev1.Node{}, first(all)) // want `the write to .Name. in .rename`
}

func scrub(content map[string]any) {
	for key, v := range content {
		if inner, ok := v.(map[string]any); ok {
			scrub(inner)
		} else if v == nil {
			delete(content, key)
		}
	}
}

func recursion(store cache.Store) {
	for _, item := range store.List() {
		scrub(item.(*unstructured.Unstructured).Object) // want `in .scrub`
	}
}

func (c *controller) capturedByRetry() error {
	node, _ := c.nodes.Get("a")
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node.Spec.Unschedulable = true // want `.node. shares memory .* .Spec.Unschedulable. reaches`
		return nil
	})
}

func (c *controller) readAgainForNextAttempt(node *corev1.Node) error {
	node = node.DeepCopy()
	return retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
		node, err = c.nodes.Get(node.Name)
		return err
	})
}

func (c *controller) readInClosure() {
	var node *corev1.Node
	_ = retry.OnError(retry.DefaultRetry, func(error) bool { return true }, func() (err error) {
		node, err = c.nodes.Get("a")
		return err
	})
	node.Spec.Unschedulable = true // want `^.node. shares .* write to .Spec.Unschedulable.`
}

func (c *controller) closureRunsAfterCopy() {
	node, _ := c.nodes.Get("a")
	cordon := func() { node.Spec.Unschedulable = true }
	defer func() { node.Spec.Taints = nil }()
	node = node.DeepCopy()
	cordon()
}

func (c *controller) deferredWrite() {
	node, _ := c.nodes.Get("a")
	defer func() { node.Spec.Taints = nil }() // want `^.node. shares .* write to .Spec.Taints.`
}

func (c *controller) goroutine() {
	all, _ := c.nodes.List(labels.Everything())
	for _, node := range all {
		go func(n *corev1.Node) { n.Spec.Taints = nil }(node) // want `^.n. shares .* write to .Spec.Taints.`
	}
}

func (c *controller) edit(change func(*corev1.Node)) {
	node, _ := c.nodes.Get("a")
	change(node) // want `.node. shares memory .* in .library.Cordon`
}

func (c *controller) editCopy(change func(*corev1.Node)) {
	node, _ := c.nodes.Get("a")
	change(node.DeepCopy())
}

func (c *controller) modifiers() {
	c.edit(library.Cordon)
	c.edit(c.drain)
	c.editCopy(library.Cordon)
	library.Edit(c.nodes, func(node *corev1.Node) { _ = node.Name })
	library.Edit(c.nodes, func(node *corev1.Node) {
		node.Name = "" // want `from .library.Edit → Cached → NodeLister.Get`
	})
}

type tainter interface{ taint(*corev1.Node) }

type noSchedule struct{}

func (noSchedule) taint(node *corev1.Node) { node.Spec.Taints = []corev1.Taint{{}} }

var _ tainter = noSchedule{}

func (c *controller) soleImplementation(t tainter) {
	node, _ := c.nodes.Get("a")
	t.taint(node) // want `in .noSchedule.taint`
}

type visitor interface{ visit(*corev1.Node) }

type (
	reader struct{}
	writer struct{}
)

func (reader) visit(*corev1.Node)      {}
func (writer) visit(node *corev1.Node) { node.Name = "" }

var visitors = []visitor{reader{}, writer{}}

func (c *controller) implementationsDisagree(v visitor) {
	node, _ := c.nodes.Get("a")
	v.visit(node)
}

func (c *controller) loopRunsEachImplementation() {
	node, _ := c.nodes.Get("a")
	for _, v := range visitors {
		v.visit(node) // want `in .writer.visit`
	}
}

type marker interface{ mark(*corev1.Node) }

type (
	byLabel struct{}
	bySpec  struct{}
)

func (byLabel) mark(node *corev1.Node) { node.Labels["a"] = "b" }
func (bySpec) mark(node *corev1.Node)  { node.Spec.Unschedulable = true }

var _, _ marker = byLabel{}, bySpec{}

func (c *controller) implementationsChangeDifferentParts(m marker) {
	node, _ := c.nodes.Get("a")
	m.mark(node) // want `the write to .Labels. in .byLabel.mark`
}

func withLabel(key string) func(*corev1.Node) {
	return func(node *corev1.Node) { node.Labels[key] = "" }
}

func applyAll(node *corev1.Node, changes ...func(*corev1.Node)) {
	for _, change := range changes {
		change(node)
	}
}

func (c *controller) options() {
	node, _ := c.nodes.Get("a")
	applyAll(node.DeepCopy(), withLabel("a"))
	applyAll(node, withLabel("a")) // want `.node. shares memory .* .Labels. in .applyAll → a func literal. `
}

func normalise(obj any) {
	switch obj := obj.(type) {
	case *corev1.Pod:
		obj.Generation = 0
	case *corev1.Node:
		_ = obj.Name
	}
}

func normaliseAny(obj any) { normalise(obj) }

func (c *controller) otherCaseOfTypeSwitch(pods corelisters.PodNamespaceLister) {
	node, _ := c.nodes.Get("a")
	normaliseAny(node)
	pod, _ := pods.Get("a")
	normaliseAny(pod) // want `.Generation. in .normaliseAny → normalise`
}

func (c *controller) importedFuncField(hooks library.Hooks) {
	node, _ := c.nodes.Get("a")
	hooks.Rename(node) // want `the write to .Name. in .Rename. reaches`
}
