package sketch

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// typed returns a node of the given type.
func typed(op Op, t types.Type, args ...*Node) *Node {
	n := &Node{Op: op, Sort: sortOf(t), Args: args}
	if n.Sort == Object && !types.IsInterface(t) {
		n.Type = kube.TypeName(t)
	}
	return n
}

func sortOf(t types.Type) Sort {
	if t == nil {
		return Other
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Info()&types.IsBoolean != 0 {
			return Truth
		}
	case *types.Map, *types.Slice:
		return Collection
	case *types.Signature:
		return Function
	case *types.Interface, *types.Pointer, *types.Struct:
		switch {
		case kube.IsError(t):
			return Error
		case kube.IsContext(t):
			return Ctx
		case kube.IsObject(t):
			return Object
		}
	}
	return Other
}

func isStruct(t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

func isNumber(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsNumeric != 0
}

// holdsObject reports whether t is an API object, or may have one in a field.
func holdsObject(t types.Type) bool {
	if kube.IsObject(t) {
		return true
	}
	switch t := gotype.Deref(t).Underlying().(type) {
	case *types.Interface:
		return t.Empty()
	case *types.Struct:
		for field := range t.Fields() {
			if kube.IsObject(field.Type()) {
				return true
			}
		}
	}
	return false
}

// isFollowed reports whether a retry may depend on where a value of type t comes from.
func isFollowed(t types.Type) bool {
	return gotype.IsFunc(t) || kube.IsContext(t) || kube.IsPatch(t) || holdsObject(t)
}

func carriesErrors(t types.Type) bool {
	if list, ok := t.Underlying().(*types.Slice); ok {
		t = list.Elem()
	}
	return kube.IsError(t)
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// errorRole is the callee's role with errors, also for a field that holds only one function.
func errorRole(call *callgraph.Call) kube.ErrorRole {
	if call.Complete && call.Param == nil && len(call.List) == 1 {
		return kube.Lookup(call.List[0].Obj).Errors
	}
	return kube.Lookup(call.Callee).Errors
}

// request recognises a call to a client, also through a func value or an
// interface of the user's that only a client satisfies.
func (p *Program) request(call *callgraph.Call) (kube.Request, bool) {
	if op := kube.Lookup(call.Callee).Request; op.Verb != 0 {
		return op, true
	}
	if call.Complete && len(call.List) == 1 {
		e := kube.Lookup(call.List[0].Obj)
		return e.Request, e.IsRequest()
	}
	if sig, ok := p.pkg.Info.TypeOf(call.Expr.Fun).Underlying().(*types.Signature); ok && call.Receiver() == nil {
		return kube.RequestBySignature(sig)
	}
	return kube.Request{}, false
}

// retrier recognises the library's retry helpers, and the wrappers that the
// settings name. Those retry a func() error on conflict, or poll a condition.
func (p *Program) retrier(call *callgraph.Call) (kube.Retrier, bool) {
	if r := kube.Lookup(call.Callee).Retry; r.Kind == kube.OnConflict || r.Kind == kube.Poll || r.Kind == kube.OnError && r.Func > 0 {
		return r, r.Func < len(call.Expr.Args)
	}
	fn, ok := call.Callee.(*types.Func)
	if wrappers := p.pkg.Settings.RetryWrappers; !ok || len(wrappers) == 0 || !slices.Contains(wrappers, fn.Origin().FullName()) {
		return kube.Retrier{}, false
	}
	for i, arg := range slices.Backward(call.Expr.Args) {
		if sig, ok := p.pkg.Info.TypeOf(arg).Underlying().(*types.Signature); ok {
			r := kube.Retrier{Kind: kube.OnConflict, Func: i, Bounded: true}
			if results := sig.Results(); results.Len() == 2 && sortOf(results.At(0).Type()) == Truth {
				r.Kind = kube.Poll
			}
			return r, true
		}
	}
	return kube.Retrier{}, false
}

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}
