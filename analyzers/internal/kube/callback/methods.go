package callback

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// findMethods lists the methods of the types that have the shape of a handler
// or a predicate. Such a type is often registered by another package.
func (s *search) findMethods() {
	var methods []*callgraph.Func
	// A type whose methods the package wires one by one, or calls by name, may
	// have the shape by chance.
	doubtful := map[string]bool{}
	for _, f := range s.pkg.Funcs {
		if f.Obj == nil || !written(f) {
			continue
		}
		kind := kube.MethodCallback(f.Obj)
		if kind == 0 {
			continue
		}
		methods = append(methods, f)
		if _, wired := s.roots[f]; kind <= kube.OnDelete && (wired || slices.ContainsFunc(f.Callers, isFromOutside)) {
			doubtful[receiverName(f)] = true
		}
	}
	if len(doubtful) > 0 {
		for conversion := range s.pkg.Conversions() {
			if kube.IsInformerHandler(conversion.LHS) {
				delete(doubtful, kube.TypeName(conversion.RHS))
			}
		}
	}
	for _, f := range methods {
		if name := receiverName(f); !doubtful[name] {
			d := demand{role: role{Kind: kube.MethodCallback(f.Obj)}, site: f.Cursor, filter: s.filters.byType[name]}
			s.found(callgraph.Target{Func: f, Obj: f.Obj}, false, d)
		}
	}
}

func receiverName(f *callgraph.Func) string { return kube.TypeName(f.Sig.Recv().Type()) }

// isFromOutside is false for one handler method's call of another.
func isFromOutside(call *callgraph.Call) bool {
	return !call.In.Test && (call.In.Obj == nil || kube.MethodCallback(call.In.Obj) == 0)
}
