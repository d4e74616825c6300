package work

import (
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

var nodes corelisters.NodeLister

// GetNode is a read-through getter.
func GetNode(name string) (*corev1.Node, error) {
	node, err := nodes.Get(name)
	if apierrors.IsNotFound(err) {
		return cs.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	}
	return node, err
}

// RefreshNode asks the server about every node that the cache has.
func RefreshNode(name string) (*corev1.Node, error) {
	if _, err := nodes.Get(name); err != nil {
		return nil, err
	}
	return cs.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
}

func usesGetter(any) { _, _ = GetNode("a") }

func readsOnMiss(any) {
	if _, err := nodes.Get("a"); err == nil {
		return
	}
	_, _ = cs.CoreV1().Nodes().Get(ctx, "a", metav1.GetOptions{}) // want `readsOnMiss. reads .*\(.NodeInterface.Get.\)`
}

func readsOnHit(any) {
	_, _ = RefreshNode("a") // want `\(.RefreshNode → NodeInterface.Get.\)`
}

func writesOnMiss(any) {
	if _, err := nodes.Get("a"); err != nil {
		_, _ = cs.CoreV1().Nodes().Create(ctx, &corev1.Node{}, metav1.CreateOptions{}) // want `writes .*\(.NodeInterface.Create.\)`
	}
}

var afterCache = []cache.ResourceEventHandlerFuncs{
	{AddFunc: usesGetter}, {AddFunc: readsOnMiss}, {AddFunc: readsOnHit}, {AddFunc: writesOnMiss},
}
