package calls

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

type publisher struct{ events chan<- *corev1.Node }

var _ cache.ResourceEventHandler = publisher{}

func (p publisher) OnAdd(obj any, _ bool) { p.publish(obj) }
func (p publisher) OnUpdate(_, obj any)   { p.publish(obj) }
func (p publisher) OnDelete(any)          {}

func (p publisher) publish(obj any) {
	node, ok := obj.(*corev1.Node)
	if !ok {
		return
	}
	node.Kind = "Node" // want `from the add handler's argument, by way of publisher.OnAdd, publisher.OnUpdate\)`
	p.events <- node
}

func redact(node *corev1.Node) { node.Annotations = nil }

// These callers want the change, so each needs a copy.
func (c *controller) logsRedacted() {
	node, _ := c.nodes.Get("a")
	redact(node) // want `in .redact`
	klog.InfoS("Found", "node", node)
}

func (c *controller) returnsRedacted() *corev1.Node {
	node, _ := c.nodes.Get("a")
	redact(node) // want `in .redact`
	return node
}

func (c *controller) modify(changes ...func(*corev1.Node)) *corev1.Node {
	node, _ := c.nodes.Get("a")
	for _, change := range changes {
		change(node) // want `.node. shares memory .* .Labels. in a func literal `
	}
	return node
}

func (c *controller) relabel() { c.modify(withLabel("a")) }

func (c *controller) modifyTwice(change func(*corev1.Node)) { c.modify(change, change) }

func (c *controller) relabelTwice() { c.modifyTwice(withLabel("b")) }
