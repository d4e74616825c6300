// Package seldom has work that a queue can neither retry nor merge, but that most events skip.
package seldom

import (
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
)

type controller struct {
	recorder record.EventRecorder
	drained  map[string]bool
}

func (c *controller) handlers() []cache.ResourceEventHandlerFuncs {
	return []cache.ResourceEventHandlerFuncs{
		{AddFunc: c.nodeAdded, UpdateFunc: c.nodeUpdated},
		{DeleteFunc: c.isAwaited}, {DeleteFunc: c.isAwaited},
		{DeleteFunc: c.isAwaitedByDefer}, {DeleteFunc: c.isAwaitedByDefer},
	}
}
