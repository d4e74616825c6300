package fix

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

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
