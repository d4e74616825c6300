package calls

import (
	corev1 "k8s.io/api/core/v1"

	"example.com/testdata/cachemutation/library"
)

type (
	lenient struct{}
	strict  struct{}
)

func (lenient) Enforce(*corev1.Node) {}

func (strict) Enforce(node *corev1.Node) { node.Spec.Unschedulable = true }

func enforce(policy library.Policy, node *corev1.Node) { library.Apply(policy, node) }

func (c *controller) receiverThatWrites() {
	node, _ := c.nodes.Get("a")
	enforce(strict{}, node) // want `write to .Spec.Unschedulable. in .enforce → library.Apply → strict.Enforce`
}

func (c *controller) receiverThatDoesNot() {
	node, _ := c.nodes.Get("a")
	enforce(lenient{}, node)
}

// Two types have a field of the same name, and neither is recursive.
type (
	request struct{ inner *attempt }
	attempt struct{ inner *target }
	target  struct{ cached, copied *corev1.Node }
)

func newRequest(node *corev1.Node) *request {
	return &request{&attempt{&target{node, node.DeepCopy()}}}
}

func (c *controller) nextRequest() *request {
	node, _ := c.nodes.Get("a")
	return newRequest(node)
}

func (c *controller) behindThreePointers() {
	r := c.nextRequest()
	r.inner.inner.copied.Spec.PodCIDR = ""
	r.inner.inner.cached.Spec.Unschedulable = true // want `^.r.inner.inner.cached. shares .* write to .Spec.Unschedulable.`
}
