package kube

import (
	"go/ast"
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

// QueueOp returns the queue on which call is made and the name of the method,
// such as Get or AddRateLimited. The queue is nil for any other call.
func QueueOp(info *types.Info, call *ast.CallExpr) (queue ast.Expr, method string) {
	sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok {
		return nil, ""
	}
	switch sel.Sel.Name {
	case "Add", "AddAfter", "AddRateLimited", "AddWithOpts", "Get", "GetWithPriority", "Done", "Forget",
		"NumRequeues", "Len", "ShutDown", "ShutDownWithDrain", "ShuttingDown":
		if t := info.TypeOf(sel.X); t != nil && IsQueue(t) {
			return sel.X, sel.Sel.Name
		}
	}
	return nil, ""
}
