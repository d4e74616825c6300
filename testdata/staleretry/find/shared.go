package find

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type nodeTracker struct {
	client client.Client

	mu   sync.Mutex
	node *corev1.Node
}

func (t *nodeTracker) Observe(node *corev1.Node) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.node = node
}

func (t *nodeTracker) latest() *corev1.Node {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.node.DeepCopy()
}

func (t *nodeTracker) TakesTheLatestInEachAttempt(ctx context.Context) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node := t.latest()
		node.Spec.Unschedulable = true
		return t.client.Update(ctx, node)
	})
}

func (t *nodeTracker) LocksOutTheRefresh(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node := t.node.DeepCopy()
		node.Spec.Unschedulable = true
		return t.client.Update(ctx, node) // want `.node. is sent again after a conflict`
	})
}
