package fix

import (
	"fmt"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// refuseTested gives the reason why the work must not be put off, if a test waits for it.
func refuseTested(bug []Route) Result {
	for _, r := range bug {
		if test := testOf(r.Handler.Func, map[*callgraph.Func]bool{}); test != nil {
			return Result{NoFix: fmt.Sprintf(tested, test.Name)}
		}
	}
	return Result{}
}

// testOf returns a test that calls f and then looks at what it has done, or nil.
func testOf(f *callgraph.Func, seen map[*callgraph.Func]bool) *callgraph.Func {
	seen[f] = true
	for _, call := range f.Callers {
		looks := func(later *callgraph.Call) bool {
			// The test of a map func or a predicate may care for nothing but its answer.
			verb := kube.Lookup(later.Callee).Request.Verb
			return later.Expr.Pos() >= call.Expr.End() && (f.Sig.Results().Len() == 0 || verb == kube.Get || verb == kube.List)
		}
		if call.In.Test && slices.ContainsFunc(call.In.Calls, looks) {
			return call.In
		}
		if !call.In.Test && !seen[call.In] {
			if test := testOf(call.In, seen); test != nil {
				return test
			}
		}
	}
	return nil
}

// ways returns the calls by which a route gets to its work, for as long as each
// is all the slow work of a helper that only handlers call. So to fix any of them
// fixes the route, and changes nothing for other code.
func (x *fixer) ways(r Route) (calls []*callgraph.Call) {
	for call := r.Site.Call; call != nil && !call.Go && !call.Defer && !slices.Contains(calls, call); {
		if !x.servesOnlyHandlers(call.In, map[*callgraph.Func]bool{}) {
			break
		}
		calls = append(calls, call)
		if call.Only() == nil {
			break
		}
		sites := x.model.Sites(call.Only())
		if len(sites) != 1 {
			break
		}
		call = sites[0].Call
	}
	return calls
}

// servesOnlyHandlers reports whether nothing but handlers waits for f.
func (x *fixer) servesOnlyHandlers(f *callgraph.Func, seen map[*callgraph.Func]bool) bool {
	if seen[f] {
		return true
	}
	seen[f] = true
	if len(x.callbacks.For(f)) == 0 && (f.Obj == nil || f.Obj.Exported() || f.Escapes() || len(f.Callers) == 0) {
		return false
	}
	return !slices.ContainsFunc(f.Callers, func(call *callgraph.Call) bool { return !call.In.Test && !x.servesOnlyHandlers(call.In, seen) })
}
