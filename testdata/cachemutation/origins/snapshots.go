package origins

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/testdata/cachemutation/library"
)

type snapshot struct {
	nodes          corelisters.NodeLister
	list           []*corev1.Node
	byName         map[string]*corev1.Node
	shared, copied *library.Store
}

func (s *snapshot) fill() {
	all, _ := s.nodes.List(labels.Everything())
	s.list = append(s.list, all...)
	for _, node := range all {
		s.byName[node.Name] = node
		s.byName[node.Name] = s.byName[node.Name].DeepCopy()
		s.shared.Add(node)
		s.copied.Add(node.DeepCopy())
	}
}

func (s *snapshot) detach() {
	for i, node := range s.list {
		s.list[i] = node.DeepCopy()
	}
}

func (s *snapshot) copiedInPlace(name string) {
	s.list[0].Spec.Unschedulable = true
	s.byName[name].Spec.Unschedulable = true
	s.copied.Get(name).Spec.Unschedulable = true
}

func (s *snapshot) keptInAnotherPackage(name string) {
	node := s.shared.Get(name)
	node.Spec.Unschedulable = true // want `^.node. shares .* \(from .NodeLister.List., kept in .shared.\)`
}

type zone struct{ members []*corev1.Node }

func (z *zone) join(nodes corelisters.NodeLister) {
	node, _ := nodes.Get("a")
	z.members = append(z.members, node)
}

func (z *zone) clone() *zone {
	out := &zone{}
	for _, node := range z.members {
		out.members = append(out.members, node.DeepCopy())
	}
	return out
}

func (z *zone) cloneHasItsOwn() {
	for _, node := range z.clone().members {
		node.Spec.Unschedulable = true
	}
	for _, node := range z.members {
		node.Spec.Unschedulable = true // want `^.node. shares .* kept in .members.`
	}
}

type history struct{ created, deleted map[string]*corev1.Node }

func (h *history) predicate() predicate.Funcs {
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool {
			h.created[e.Object.GetName()] = e.Object.(*corev1.Node)
			return true
		},
		DeleteFunc: func(e event.DeleteEvent) bool {
			h.deleted[e.Object.GetName()] = e.Object.(*corev1.Node)
			return true
		},
	}
}

func (h *history) deletedHasLeftTheCache(name string) {
	h.deleted[name].Spec.Unschedulable = true
	h.created[name].Spec.Unschedulable = true // want `kept in .created.`
}
