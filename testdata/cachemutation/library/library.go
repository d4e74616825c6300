// Package library is what package calls knows only through facts.
package library

import (
	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
)

func Cached(nodes corelisters.NodeLister) (*corev1.Node, error) { return nodes.Get("a") }

func Copied(nodes corelisters.NodeLister) (*corev1.Node, error) {
	node, err := Cached(nodes)
	return node.DeepCopy(), err
}

func Cordon(node *corev1.Node) { cordon(&node.Spec) }

func cordon(spec *corev1.NodeSpec) { spec.Unschedulable = true }

func Cordoned(node *corev1.Node) *corev1.Node {
	node = node.DeepCopy()
	Cordon(node)
	return node
}

// Edit hands a cached node to change.
func Edit(nodes corelisters.NodeLister, change func(*corev1.Node)) {
	node, _ := Cached(nodes)
	change(node)
}

// Strip is registered as a handler elsewhere.
func Strip(obj any) { obj.(*corev1.Node).ManagedFields = nil }

// Sync is set by the controller.
var Sync func(*corev1.Node)

type State interface{ Execute() }

type running struct{ node *corev1.Node }

func (s *running) Execute() { Sync(s.node) }

type finished struct{}

func (finished) Execute() {}

func NewState(node *corev1.Node) State {
	if node.DeletionTimestamp != nil {
		return finished{}
	}
	return &running{node: node}
}

type Hooks struct{ Rename func(*corev1.Node) }

// NewHooks stores a literal whose captured map is nothing to importers.
func NewHooks() Hooks {
	seen := map[string]string{}
	return Hooks{Rename: func(node *corev1.Node) {
		seen[node.Name] = ""
		node.Name = ""
	}}
}

// A Store holds whatever nodes its users give it.
type Store struct{ nodes map[string]*corev1.Node }

func (s *Store) Add(node *corev1.Node) { s.nodes[node.Name] = node }

func (s *Store) Get(name string) *corev1.Node { return s.nodes[name] }

// A Policy is implemented by importers.
type Policy interface{ Enforce(*corev1.Node) }

func Apply(policy Policy, node *corev1.Node) { policy.Enforce(node) }
