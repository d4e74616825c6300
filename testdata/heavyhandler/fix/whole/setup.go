// Package whole has handlers whose work cannot leave them, so they go to a queue where they are registered.
package whole

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

type funcs = cache.ResourceEventHandlerFuncs

type controller struct {
	core   typedcore.CoreV1Interface
	known  map[string]bool
	events int
	mu     sync.Mutex
}

func (c *controller) handlers() []cache.ResourceEventHandler {
	tested := funcs{
		AddFunc:    c.isTested,
		UpdateFunc: c.forwards,
	}
	shared := funcs{
		AddFunc:    c.sharesMap,
		DeleteFunc: func(obj any) { delete(c.known, cache.MetaObjectToName(obj.(named)).Name) },
	}
	return []cache.ResourceEventHandler{tested, shared, funcs{AddFunc: c.countsFirst}}
}

// The lock must be taken and given back on one goroutine, once for each try.
func (c *controller) locked() funcs {
	return funcs{AddFunc: c.holdsLock}
}

// A retry would close the channel again.
func (c *controller) signals(first chan struct{}) funcs {
	return funcs{AddFunc: func(obj any) {
		c.mu.Lock()
		defer close(first)
		_, err := c.core.PersistentVolumes().Update(context.TODO(), obj.(*corev1.PersistentVolume), metav1.UpdateOptions{}) // want `add handler writes`
		if err != nil {
			c.mu.Unlock()
			return
		}
		c.mu.Unlock()
	}}
}

func (c *controller) getsEventFromTest() cache.ResourceEventHandler {
	return funcs{DeleteFunc: func(obj any) {
		_ = c.core.Events("").Delete(context.TODO(), obj.(named).GetName(), metav1.DeleteOptions{}) // want `delete handler writes`
	}}
}

// The literal would call the method of the last controller.
func receiverChanges(c, next *controller) (funcs, *controller) {
	handlers := funcs{AddFunc: c.isRebound}
	c = next
	return handlers, c
}

// A result would break the other use.
func (c *controller) isUsedAsValue() (funcs, func(any)) {
	return funcs{AddFunc: c.isHandedOut}, c.isHandedOut
}

func (c *controller) isExported() funcs {
	return funcs{UpdateFunc: c.Refresh}
}

type tracker[T any] struct {
	nodes typedcore.NodeInterface
}

// The method has the variable's address, whatever is stored there later.
func newTracker[T any](nodes typedcore.NodeInterface) (*tracker[T], funcs) {
	t := tracker[T]{nodes: nodes}
	return &t, funcs{AddFunc: t.isTestedByHelper, UpdateFunc: nil}
}
