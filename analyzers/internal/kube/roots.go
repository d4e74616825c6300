package kube

import (
	"go/types"
)

// A RootKind says why a function runs again and again for as long as the process lives.
type RootKind int

// The kinds of root.
const (
	RootCallback RootKind = iota + 1
	RootReconcile
	RootWebhook
	RootHTTP
	RootWorker
	RootWatchLoop
	RootUntil
	RootRunnable
)

func (k RootKind) String() string {
	return [...]string{
		"", "informer callback", "Reconcile", "webhook", "HTTP handler",
		"queue worker", "watch loop", "periodic function", "manager runnable",
	}[k]
}

// SignatureRoot returns the kind of root that any function with this
// signature is, under whatever name it is handed to the library; or zero.
func SignatureRoot(sig *types.Signature) RootKind {
	params, results := sig.Params(), sig.Results()
	if params.Len() == 0 || params.Len() > 2 {
		return 0
	}
	first, last := untypedName(params.At(0).Type()), untypedName(params.At(params.Len()-1).Type())
	switch {
	case results.Len() == 2 && last == crPkgPath+"reconcile.Request" && isReconcileResult(results):
		return RootReconcile
	case results.Len() == 1 && last == AdmissionPath+".Request" && untypedName(results.At(0).Type()) == AdmissionPath+".Response":
		return RootWebhook
	case results.Len() == 0 && first == "net/http.ResponseWriter" && last == "net/http.Request":
		return RootHTTP
	}
	return 0
}

// MethodRoot returns the kind of root that a method is by its name and signature, or zero.
func MethodRoot(fn *types.Func) RootKind {
	sig := fn.Signature()
	if sig.Recv() == nil {
		return 0
	}
	params, results := sig.Params(), sig.Results()
	switch fn.Name() {
	case "Reconcile":
		if results.Len() == 2 && isReconcileResult(results) {
			return RootReconcile
		}
	case "ReconcileKind", "FinalizeKind", "ObserveKind":
		if results.Len() == 1 && TypeName(results.At(0).Type()) == "knative.dev/pkg/reconciler.Event" {
			return RootReconcile
		}
	case "ValidateCreate", "ValidateUpdate", "ValidateDelete":
		if results.Len() == 2 && untypedName(results.At(0).Type()) == AdmissionPath+".Warnings" {
			return RootWebhook
		}
	case "Default":
		if results.Len() == 1 && params.Len() == 2 && IsContext(params.At(0).Type()) &&
			methodSignature(params.At(1).Type(), "DeepCopyObject") != nil {
			return RootWebhook
		}
	case "ConvertTo", "ConvertFrom":
		if params.Len() == 1 && untypedName(params.At(0).Type()) == crPkgPath+"conversion.Hub" {
			return RootWebhook
		}
	}
	return 0
}

func isReconcileResult(results *types.Tuple) bool { return IsResult(results.At(0).Type()) }

// IsResult reports whether t is, or points to, what controller-runtime's Reconcile returns.
func IsResult(t types.Type) bool { return TypeName(t) == crPkgPath+"reconcile.Result" }

// The fields of a Result that ask for another reconcile. An error cancels them, but not Priority.
const (
	RequeueAfter = "RequeueAfter"
	Requeue      = "Requeue"
)

// NamesObject reports whether t is a reconcile request, or the key in one.
func NamesObject(t types.Type) bool {
	return IsReconcileRequest(t) || TypeName(t) == APIMachineryModule+"/pkg/types.NamespacedName"
}

// TypeRoot returns the kind of root that any value of the func type t is, or zero.
func TypeRoot(t types.Type) RootKind {
	switch untypedName(t) {
	case crPkgPath + "reconcile.Func":
		return RootReconcile
	case crPkgPath + "manager.RunnableFunc":
		return RootRunnable
	}
	return 0
}

// IsWatchChannel reports whether t is a channel of watch events.
func IsWatchChannel(t types.Type) bool {
	channel, ok := t.Underlying().(*types.Chan)
	return ok && untypedName(channel.Elem()) == "k8s.io/apimachinery/pkg/watch.Event"
}

// RecoversByDefault reports whether the library recovers a panic in a root
// with this signature unless it is told not to.
func (k RootKind) RecoversByDefault(sig *types.Signature) bool {
	if k == RootReconcile && sig.Results().Len() > 0 {
		// The release that turned recovery on is the one that added TypedReconciler.
		result, ok := types.Unalias(sig.Results().At(0).Type()).(*types.Named)
		return ok && result.Obj().Pkg().Scope().Lookup("TypedReconciler") != nil
	}
	return k == RootWebhook || k == RootHTTP
}

// IsRecoverPanicOption reports whether field is controller-runtime's switch
// for recovering a panic in Reconcile.
func IsRecoverPanicOption(field *types.Var) bool {
	return field.IsField() && field.Name() == "RecoverPanic" &&
		(field.Pkg().Path() == crPkgPath+"controller" || field.Pkg().Path() == crPkgPath+"config")
}

// IsReconcilerOption reports whether field is the one by which a controller's options hold its reconciler.
func IsReconcilerOption(field *types.Var) bool {
	return field.IsField() && field.Name() == "Reconciler" && field.Pkg().Path() == crPkgPath+"controller"
}
