package seldom

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
)

// It looks at nothing that the work uses.
func TestWarns(t *testing.T) {
	c := &controller{recorder: record.NewFakeRecorder(1)}
	c.nodeAdded(&corev1.Node{})
	expectEvent(t, c)
}

func expectEvent(t *testing.T, c *controller) {
	if len(c.recorder.(*record.FakeRecorder).Events) != 1 {
		t.Error("no event")
	}
}

func TestDrains(t *testing.T) {
	c := &controller{drained: map[string]bool{}}
	c.isAwaited(&corev1.Node{Spec: corev1.NodeSpec{Unschedulable: true}})
	expectDrained(t, c)
}

func expectDrained(t *testing.T, c *controller) {
	if len(c.drained) != 1 {
		t.Error("not drained")
	}
}

func TestDrainsInTheEnd(t *testing.T) {
	c := &controller{drained: map[string]bool{}}
	defer expectDrained(t, c)
	c.isAwaitedByDefer(&corev1.Node{Spec: corev1.NodeSpec{Unschedulable: true}})
	t.Log("called")
}
