// Package strict has work that is heavy, but waits for nothing.
package strict

import (
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

func listsAll(pods corelisters.PodLister) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(any) {
		_, _ = pods.List(labels.Everything()) // want `PodLister.List`
	}}
}
