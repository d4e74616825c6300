package whole

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/typed/core/v1/fake"
	clienttesting "k8s.io/client-go/testing"
)

func TestHandlersMakeRequests(t *testing.T) {
	client, pod := &fake.FakeCoreV1{Fake: &clienttesting.Fake{}}, &corev1.Pod{}
	c := &controller{core: client}
	c.isTested(pod)
	c.countsFirst(pod)
	c.isRebound(pod)
	c.isHandedOut(pod)
	c.Refresh(pod, pod)
	if len(client.Actions()) != 5 {
		t.Error(client.Actions())
	}
}

func TestEventMakesRequest(t *testing.T) {
	client := &fake.FakeCoreV1{Fake: &clienttesting.Fake{}}
	(&controller{core: client}).getsEventFromTest().OnDelete(&corev1.Pod{})
	if len(client.Actions()) != 1 {
		t.Error(client.Actions())
	}
}

func addNode(nodes *tracker[int]) { nodes.isTestedByHelper(&corev1.Node{}) }

func TestHelperMakesRequest(t *testing.T) {
	client := &fake.FakeCoreV1{Fake: &clienttesting.Fake{}}
	addNode(&tracker[int]{nodes: client.Nodes()})
	if len(client.Actions()) != 1 {
		t.Error(client.Actions())
	}
}
