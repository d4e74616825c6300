package kube

import (
	"go/types"
)

// IsQueue reports whether t has the methods of a client-go work queue, typed or not.
func IsQueue(t types.Type) bool {
	return QueueItem(t) != nil
}

// QueueItem returns the type of a work queue's items, or nil if t is no queue.
func QueueItem(t types.Type) types.Type {
	if methodSignature(t, "ShuttingDown") == nil || methodSignature(t, "Done") == nil {
		return nil
	}
	get := methodSignature(t, "Get")
	if get == nil || get.Params().Len() != 0 || get.Results().Len() != 2 {
		return nil
	}
	return get.Results().At(0).Type()
}

// A QueueUse is what a method does with its work queue.
type QueueUse int

const (
	// Enqueues adds its argument, now or later.
	Enqueues QueueUse = iota + 1
	// Dequeues waits for an item and returns it.
	Dequeues
	// Finishes lets the queue hand out its argument again.
	Finishes
	// Forgets resets its argument's backoff.
	Forgets
	// InspectsQueue changes nothing.
	InspectsQueue
	// ShutsDown ends the queue.
	ShutsDown
)

// AddsAtOnce reports whether callee is the plain Add of a queue, which knows no delay and no backoff.
func AddsAtOnce(callee types.Object) bool {
	return Lookup(callee).Queue == Enqueues && callee.Name() == "Add"
}

var queueUses = map[string]QueueUse{
	"Add": Enqueues, "AddAfter": Enqueues, "AddRateLimited": Enqueues, "AddWithOpts": Enqueues,
	"Get": Dequeues, "GetWithPriority": Dequeues, "Done": Finishes, "Forget": Forgets,
	"Len": InspectsQueue, "NumRequeues": InspectsQueue, "ShuttingDown": InspectsQueue,
	"ShutDown": ShutsDown, "ShutDownWithDrain": ShutsDown,
}
