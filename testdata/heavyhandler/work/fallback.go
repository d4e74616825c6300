package work

import (
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

var nodes corelisters.NodeLister

func fallsBack(any) {
	if _, err := nodes.Get("a"); apierrors.IsNotFound(err) {
		_, _ = cs.CoreV1().Nodes().Get(ctx, "a", metav1.GetOptions{})
	}
}

func returnsOnHit(any) {
	if _, err := nodes.Get("a"); err == nil {
		return
	}
	_, _ = cs.CoreV1().Nodes().Get(ctx, "a", metav1.GetOptions{})
}

func readsOnHit(any) {
	if _, err := nodes.Get("a"); err != nil {
		return
	}
	_, _ = cs.CoreV1().Nodes().Get(ctx, "a", metav1.GetOptions{}) // want `reads from the API server`
}

func writesOnMiss(any) {
	if _, err := nodes.Get("a"); err != nil {
		_, _ = cs.CoreV1().Nodes().Create(ctx, &corev1.Node{}, metav1.CreateOptions{}) // want `writes to the API server`
	}
}

var afterCache = []cache.ResourceEventHandlerFuncs{
	{AddFunc: fallsBack}, {AddFunc: returnsOnHit}, {AddFunc: readsOnHit}, {AddFunc: writesOnMiss},
}
