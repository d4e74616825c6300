package calls

import (
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/testdata/cachemutation/library"
)

func (c *controller) inErrgroup() error {
	all, _ := c.nodes.List(labels.Everything())
	var g errgroup.Group
	for _, node := range all {
		g.Go(func() error {
			node.Spec.Taints = nil // want `^.node. shares .* write to .Spec.Taints.`
			return nil
		})
	}
	return g.Wait()
}

func (c *controller) once(once *sync.Once) {
	node, _ := c.nodes.Get("a")
	once.Do(func() { library.Cordon(node) }) // want `in .library.Cordon`
}

func (c *controller) methodExpression() {
	node, _ := c.nodes.Get("a")
	drain := (*controller).drain
	drain(c, node) // want `in .controller.drain`
}

func traced(next func(*corev1.Node)) func(*corev1.Node) {
	return func(node *corev1.Node) { next(node) }
}

func (c *controller) middleware() {
	node, _ := c.nodes.Get("a")
	traced(traced(library.Cordon))(node) // want `in .a func literal → a func literal → library.Cordon`
}

func (c *controller) middlewareOnCopy() {
	node, _ := c.nodes.Get("a")
	traced(library.Cordon)(node.DeepCopy())
}

func (c *controller) all(yield func(*corev1.Node) bool) {
	all, _ := c.nodes.List(labels.Everything())
	for _, node := range all {
		if !yield(node) {
			return
		}
	}
}

func copies(nodes iter.Seq[*corev1.Node]) iter.Seq[*corev1.Node] {
	return func(yield func(*corev1.Node) bool) {
		for node := range nodes {
			if !yield(node.DeepCopy()) {
				return
			}
		}
	}
}

func (c *controller) iterator() {
	for node := range c.all {
		node.Spec.Taints = nil // want `from .controller.all → NodeLister.List`
	}
	for node := range copies(c.all) {
		node.Spec.Taints = nil
	}
}

func (c *controller) collectedAndChunked() {
	for part := range slices.Chunk(slices.Collect(c.all), 2) {
		part[0].Spec.Taints = nil // want `from .controller.all → NodeLister.List`
	}
}

func await(lookup func() (runtime.Object, error)) runtime.Object {
	for {
		if obj, err := lookup(); err == nil {
			return obj
		}
	}
}

func (c *controller) resultOfCallback() {
	await(func() (runtime.Object, error) { return &corev1.Node{}, nil }).(*corev1.Node).Name = "a"
	node := await(func() (runtime.Object, error) { return c.nodes.Get("a") }).(*corev1.Node)
	node.Spec.Taints = nil // want `^.node. shares .* write to .Spec.Taints.`
}

type drainOptions struct{ node *corev1.Node }

func ofNode(node *corev1.Node) func(*drainOptions) {
	return func(o *drainOptions) { o.node = node }
}

func drainWith(options ...func(*drainOptions)) {
	var o drainOptions
	for _, option := range options {
		option(&o)
	}
	o.node.Spec.Taints = nil
}

func (c *controller) objectInOption() {
	node, _ := c.nodes.Get("a")
	drainWith(ofNode(node.DeepCopy()))
	drainWith(ofNode(node)) // want `write to .Spec.Taints. in .drainWith`
}

type link struct {
	node *corev1.Node
	next any
}

// Each round wraps the last one's struct, and yet the analysis ends.
func (c *controller) structWrappedInLoop(n int) {
	node, _ := c.nodes.Get("a")
	l := link{node: node}
	for range n {
		l = link{node: l.node, next: l}
	}
	l.node.Spec.Taints = nil // want `^.l.node. shares .* write to .Spec.Taints.`
}
