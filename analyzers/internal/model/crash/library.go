package crash

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// fromLibrary meets the need of a callback for what the library passes it.
func (q *search) fromLibrary(n *node) {
	param := int(n.flow.From) - 1 - (len(n.in.Operands) - n.in.Sig.Params().Len())
	if n.flow.From == 0 || param < 0 {
		return
	}
	for _, cb := range q.callbacks.For(n.in) {
		if len(n.flow.Given(delivered(cb, param))) > 0 {
			n.fed = true
			q.meet(link{node: n}, Reach{Fate: Crashes, Root: cb.Kind.String()})
		}
	}
	if n.flow.Kinds&taint.Event != 0 && q.watches(n.in) {
		q.supply(link{node: n}, n.in, n.in.Cursor, taint.Of(taint.Event))
	}
	if call := q.visits(n.in, param); call != nil {
		q.supply(link{node: n}, call.In, call.Cursor, n.flow.Given(q.trace(call.In).Elements(call)))
	}
}

// delivered returns what a callback's parameter holds beyond what its type says.
func delivered(cb callback.Callback, param int) taint.Value {
	switch {
	case cb.Tombstone && param == 0:
		return taint.Of(taint.Text | taint.Tombstone)
	case slices.Contains(cb.Objects, kube.Object{Param: param}):
		return taint.Of(taint.Text)
	}
	return nil
}

// watches reports whether f is given every event of a watch.
func (q *search) watches(f *callgraph.Func) bool {
	if q.conditions == nil {
		q.conditions = map[*callgraph.Func]bool{}
		for _, g := range q.pkg.Funcs {
			for _, call := range g.Calls {
				if !g.Test && kube.Lookup(call.Callee).Data == kube.PassesEvents {
					for _, condition := range q.funcArguments(call) {
						q.conditions[condition] = true
					}
				}
			}
		}
	}
	return q.conditions[f]
}

// importedCallbacks returns the faults of the callbacks whose code is in another package.
func (x *finder) importedCallbacks() []Fault {
	var faults []Fault
	for _, cb := range x.callbacks.Callbacks {
		if cb.Imported == nil || cb.Returned {
			continue
		}
		list := x.hazardsOf(callgraph.Target{Obj: cb.Imported})
		if fn, ok := cb.Imported.(*types.Func); ok && fn.Signature().Recv() != nil {
			list = unbound(list)
		}
		for _, h := range list {
			if h.Needs.From == 0 && !h.Always || len(h.Needs.Given(delivered(cb, int(h.Needs.From)-1))) > 0 {
				faults = append(faults, Fault{At: cb.Site, Act: h.Act, Reach: Reach{Fate: Crashes, Root: cb.Kind.String()}})
				break
			}
		}
	}
	return faults
}
