package callback

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// admitsTombstones reports whether filter is seen to return true for a tombstone on some path.
func (fs *filters) admitsTombstones(filter ast.Expr) bool {
	return slices.ContainsFunc(fs.pkg.Resolve(filter).List, func(t callgraph.Target) bool {
		return t.Func != nil && t.Func.Sig.Params().Len() == 1 && fs.answer(t.Func, t.Func.Sig.Params().At(0)).May(true)
	})
}

// answer returns the truth of the last result of f when param is a tombstone.
func (fs *filters) answer(f *callgraph.Func, param *types.Var) dataflow.Truth {
	if len(fs.pkg.Stores(param)) > 0 {
		return dataflow.Unknown // it unwraps the tombstone
	}
	if answer, ok := fs.answers[param]; ok {
		return answer
	}
	fs.answers[param] = 0
	t := trial{fs, param}
	result := func(call *ir.Call, i int, _ dataflow.Known) dataflow.Holding {
		return t.result(call, i).As(call.Results[i].Type)
	}
	trace := dataflow.Supposition{Result: result, Test: t.test}.Solve(fs.pkg.Lower(f), dataflow.NewBudget(f))
	for _, ret := range trace.Returns {
		if len(ret.Results) > 0 {
			fs.answers[param] |= trace.Before(ret).Truth(ret.Results[len(ret.Results)-1])
		}
	}
	return fs.answers[param]
}

// A trial supposes that one parameter holds a tombstone.
type trial struct {
	*filters
	tombstone *types.Var
}

func (t trial) isTombstone(v ir.Value) bool {
	use, ok := ir.Origin(v).(*ir.Local)
	return ok && use.Var.Obj == t.tombstone
}

// test decides the tests for its type. It has no methods.
func (t trial) test(op *ir.Op) dataflow.Truth {
	if op.Kind != ir.Is || !t.isTombstone(op.Args[0]) {
		return 0
	}
	iface, ok := types.Unalias(op.Tested).(*types.Interface)
	return dataflow.TruthOf(ok && iface.Empty() || kube.IsTombstone(op.Tested))
}

// result takes it that a function out of sight says no to a tombstone, or fails
// on it, unless it is made for them.
func (t trial) result(call *ir.Call, i int) dataflow.Truth {
	entry, arg := kube.Lookup(call.Callee), slices.IndexFunc(call.Args, t.isTombstone)
	switch {
	case entry.NewError:
		return dataflow.False
	case arg < 0 || i < len(call.Results)-1:
		return 0
	case entry.Tombstones == kube.Accepted:
		return dataflow.True
	case len(call.List) == 1 && call.List[0].Func != nil && call.List[0].Func.Sig.Params().Len() == len(call.Args):
		return t.answer(call.List[0].Func, call.List[0].Func.Sig.Params().At(arg))
	}
	return dataflow.False
}
