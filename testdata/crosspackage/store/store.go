// Package store is where the library calls are made, two imports away from the faults.
package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
)

// Nodes reads and writes nodes.
type Nodes struct {
	API    typedcore.NodeInterface
	Lister corelisters.NodeLister
}

func Read(ctx context.Context, nodes Nodes, name string) (*corev1.Node, error) {
	return nodes.API.Get(ctx, name, metav1.GetOptions{})
}

func Cached(nodes Nodes, name string) (*corev1.Node, error) {
	return nodes.Lister.Get(name)
}

func Write(ctx context.Context, nodes Nodes, node *corev1.Node) error {
	_, err := nodes.API.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

// WriteFlat hides a conflict, which is a fault only inside a retry.
func WriteFlat(ctx context.Context, nodes Nodes, node *corev1.Node) error {
	if err := Write(ctx, nodes, node); err != nil {
		return fmt.Errorf("writing %s: %v", node.Name, err)
	}
	return nil
}

func Persist(attempt func() error) error {
	return retry.RetryOnConflict(retry.DefaultRetry, attempt)
}

func Cordon(node *corev1.Node) {
	node.Spec.Unschedulable = true
}

// Weight panics on bad text, which is a fault only if the cluster supplies it.
func Weight(text string) int {
	weight, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return weight
}

// Drain sleeps, which is a fault only in a handler or a Reconcile.
func Drain() {
	time.Sleep(time.Minute)
}
