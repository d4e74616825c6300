// Package service only passes calls on. Under go vet facts about functions reach
// direct importers alone, so its own facts must carry all that store does.
package service

import (
	"context"

	"example.com/testdata/crosspackage/store"
	corev1 "k8s.io/api/core/v1"
)

// Nodes reads and writes nodes.
type Nodes = store.Nodes

func Read(ctx context.Context, nodes Nodes, name string) (*corev1.Node, error) {
	return store.Read(ctx, nodes, name)
}

func Cached(nodes Nodes, name string) (*corev1.Node, error) {
	return store.Cached(nodes, name)
}

func Write(ctx context.Context, nodes Nodes, node *corev1.Node) error {
	return store.Write(ctx, nodes, node)
}

func WriteFlat(ctx context.Context, nodes Nodes, node *corev1.Node) error {
	return store.WriteFlat(ctx, nodes, node)
}

func Persist(attempt func() error) error {
	return store.Persist(attempt)
}

func Cordon(node *corev1.Node) {
	store.Cordon(node)
}

func Weight(text string) int {
	return store.Weight(text)
}

func Drain() {
	store.Drain()
}
