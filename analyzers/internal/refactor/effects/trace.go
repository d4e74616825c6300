package effects

import (
	"go/ast"
	"go/constant"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// An Outcome is what a call is assumed to return as its error.
type Outcome int

// The outcomes.
const (
	Success    Outcome = iota
	Failure            // any error
	Conflict           // a conflict
	NoConflict         // any error but a conflict
	PlainError         // an error that none of the library's tests accepts
)

// Follow assumes an outcome for a call in f, and follows its error to the end
// of the function, or of the round of the loop. The loop may be nil.
func Follow(f *ir.Func, call *ir.Call, outcome Outcome, loop ast.Node) *dataflow.Trace {
	return dataflow.Supposition{From: call, Round: loop, Result: func(c *ir.Call, i int, known dataflow.Known) dataflow.Holding {
		// The error of a func that a library calls, as CreateOrUpdate does, may become the library's own.
		switch passedOn := c.Via == call && kube.IsError(c.Results[i].Type); {
		case c != call && !passedOn:
			return outcome.result(known, c)
		case i < len(c.Results)-1:
			return dataflow.Anything
		case outcome == Success:
			return dataflow.Zero
		}
		return dataflow.TheError
	}}.Solve(f, dataflow.NewBudget(f.Source))
}

// result returns what a call makes of the error.
func (o Outcome) result(known dataflow.Known, call *ir.Call) dataflow.Holding {
	entry, given := kube.Lookup(call.Callee), known.Among(call.Operands...)
	var first dataflow.Holding
	if len(call.Args) > 0 {
		first = known.Of(call.Args[0])
	}
	switch role := entry.Errors; {
	case role == kube.TestsConflict, role == kube.TestsOther:
		return o.tested(first, role == kube.TestsConflict)
	case role == kube.PassesOn && entry.Reason != "" && o.tested(first, false) != dataflow.Zero:
		return first | dataflow.Zero // IgnoreNotFound
	case role == kube.PassesOn && (first.Fails() || first == dataflow.Zero):
		return first
	case given&dataflow.TheError != 0 && (role == kube.PassesOn || role == kube.FormatsError && wraps(call)):
		return dataflow.TheError
	case given&(dataflow.TheError|dataflow.ItsText) != 0 && len(call.Results) == 1 && (entry.NewError || role != 0 || call.Callee == errorMethod || entry.Effect == kube.Pure):
		return dataflow.ItsText
	case entry.NewError:
		return dataflow.NewError
	case given&dataflow.TheError != 0 && len(call.Results) > 0 && kube.IsError(call.Results[len(call.Results)-1].Type):
		return dataflow.TheError | dataflow.Anything
	}
	return dataflow.Anything
}

// tested returns the result of a test for a conflict, or for another kind of error.
func (o Outcome) tested(err dataflow.Holding, forConflict bool) dataflow.Holding {
	switch {
	case err.Only(dataflow.Zero | dataflow.ItsText):
		return dataflow.Zero
	case err != dataflow.TheError:
	case o == Conflict:
		return dataflow.TruthOf(forConflict).AsBool()
	case o == PlainError, o == NoConflict && forConflict:
		return dataflow.Zero
	}
	return dataflow.Anything
}

// MakesText reports whether a call, which may be nil, makes an error that no test can tell from another.
func MakesText(call *ir.Call) bool {
	if call == nil {
		return false
	}
	entry := kube.Lookup(call.Callee)
	return entry.Errors == kube.Flattens || entry.Errors == kube.FormatsError && !wraps(call)
}

// wraps reports whether the format of a call like Errorf may keep an error in the chain.
func wraps(call *ir.Call) bool {
	format, ok := call.Args[0].(*ir.Const)
	return !ok || strings.Contains(constant.StringVal(format.Value), "%w")
}

// Classifies reports whether a return of a trace says what kind of error it has,
// which need not be true of an error that a fix sends that way:
//
//	return fmt.Errorf("%w: %v", ErrRejected, err)
//	return &rejection{err}
//	return reconcile.TerminalError(err)
func (p *Package) Classifies(t *dataflow.Trace, ret *ir.Return) bool {
	s, ok := ret.Syntax().(*ast.ReturnStmt)
	if !ok || len(s.Results) == 0 {
		return false
	}
	result, _ := t.Func.Source.Cursor.FindNode(s.Results[len(s.Results)-1])
	for c := range result.Preorder() {
		switch n := c.Node().(type) {
		case *ast.Ident:
			if v, ok := p.Info.Uses[n].(*types.Var); ok && v.Kind() == types.PackageVar && kube.IsError(v.Type()) {
				return true
			}
		case *ast.CompositeLit:
			if c == result || c.Parent() == result && c.ParentEdgeKind() == edge.UnaryExpr_X {
				return true
			}
		case *ast.CallExpr:
			if entry := p.Entry(n); entry.Terminal || entry.Policy == kube.MarksPermanent {
				return true
			}
		}
	}
	return false
}
