package requeue

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
)

var returnsAnalyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetreturns",
	Doc:       "summarise what the steps of a Reconcile return",
	Requires:  []*analysis.Analyzer{callback.Analyzer},
	FactTypes: []analysis.Fact{new(summary.Fact[outcome])},
}, func(pass *analysis.Pass, pkg *ir.Package) *returns {
	r := &returns{pkg: pkg, fset: pass.Fset, instrs: map[chain.Place]ir.Instr{}}
	r.summaries = summary.Model[outcome]{Skip: isNoStep, Summarise: r.summarise, Merge: merge}.Solve(pass, pkg)
	for _, root := range callback.Of(pass).Roots {
		r.summaries.Func(root.Func) // so that instrs is complete before anyone reads it
	}
	return r
})

func returnsOf(pass *analysis.Pass) *returns { return pass.ResultOf[returnsAnalyzer].(*returns) }

// returns knows what a package's functions return.
type returns struct {
	pkg       *ir.Package
	fset      *token.FileSet
	summaries *summary.Summaries[outcome]
	// instrs has the package's own steps of the chains.
	instrs map[chain.Place]ir.Instr
}

// An outcome is what a function returns. It only grows, and keeps the first chain to each place.
type outcome struct {
	// Ignored are the returns of a requeue together with an error.
	Ignored []ignored
	// Requeues is the field that is set, if the only result is a Result that always asks for a requeue.
	Requeues string
	Get      firstGet
	// Delays are the operands that become a RequeueAfter as they are.
	Delays []int
}

// An ignored is a Result's field, and the way to the return that pairs it with an error.
type ignored struct {
	Field string
	Chain chain.Chain
}

// A firstGet is the first read of the object that an operand names. Later ones
// do not matter: the next reconcile of a deleted object ends at the first.
type firstGet struct {
	Key   int
	Kind  string
	Chain chain.Chain
	// Fails says that the function returns an error whenever the Get does, and
	// Hides that IsNotFound does not see through that error.
	Fails, Hides bool
	// Decider is the step in the innermost function that returns a Result.
	Decider chain.Place
}

func returnsResult(f *callgraph.Func) bool { return resultIndex(f) == 0 }

// resultIndex returns which of f's results is a Result, or -1.
func resultIndex(f *callgraph.Func) int {
	return slices.IndexFunc(slices.Collect(f.Sig.Results().Variables()), isResult)
}

func isResult(v *types.Var) bool { return kube.IsResult(v.Type()) }

func isNoStep(f *callgraph.Func) bool {
	names := func(v *types.Var) bool { return kube.NamesObject(v.Type()) }
	return f.Test || resultIndex(f) < 0 && !slices.ContainsFunc(f.Operands, names)
}

func (r *returns) summarise(c *summary.Context[outcome]) outcome {
	s := c.Previous
	if resultIndex(c.Func.Source) >= 0 {
		pairing{r, c}.addTo(&s)
		s.Delays = r.delayOperands(c.Func.Source)
	}
	if s.Get.Chain == nil {
		s.Get = r.firstGet(c)
	}
	return s
}

// merge summarises an interface's method by its only implementation.
func merge(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (outcome, bool)) (s outcome) {
	if _, isMethod := obj.(*types.Func); isMethod && targets.Complete && len(targets.List) == 1 {
		s, _ = of(targets.List[0])
	}
	return s
}

// step returns the chain of one instruction.
func (r *returns) step(instr ir.Instr) chain.Chain {
	name := "return"
	if call, ok := instr.(*ir.Call); ok && call.Callee != nil {
		name = callgraph.NameOf(call.Callee)
	} else if ok {
		name = "func literal"
	}
	way := chain.Of(r.fset, name, instr.Syntax())
	r.instrs[way[0].Place] = instr
	return way
}

func (r *returns) firstGet(c *summary.Context[outcome]) firstGet {
	for instr := range c.Func.Instrs() {
		call, ok := instr.(*ir.Call)
		if !ok || call.Mode != ir.Direct || len(call.Results) == 0 {
			continue
		}
		get, key := getBy(c, call)
		if get.Key = operandNamed(c.Func, key); get.Key < 0 {
			continue
		}
		get.Chain = r.step(call).Then(get.Chain)
		if get.Decider == (chain.Place{}) && returnsResult(c.Func.Source) {
			get.Decider = get.Chain[0].Place
		}
		if get.Fails {
			get.Fails, get.Hides = passesUp(c.Func, call, get.Hides)
		}
		return get
	}
	return firstGet{}
}

// getBy returns the Get that a call is or makes, and the value that names its object, or nil.
func getBy(c *summary.Context[outcome], call *ir.Call) (firstGet, ir.Value) {
	switch request := kube.Lookup(call.Callee).Request; {
	case request.Verb == kube.Get && request.Client == kube.Runtime:
		return firstGet{Kind: kube.TypeName(ir.Origin(call.Args[request.Object]).Type()), Fails: true}, call.Args[1]
	case request.Verb == kube.Get && kube.IsObject(call.Results[0].Type):
		if i := slices.IndexFunc(call.Args, func(v ir.Value) bool { return v.Type() == types.Typ[types.String] }); i >= 0 {
			return firstGet{Kind: kube.TypeName(call.Results[0].Type), Fails: true}, call.Args[i]
		}
	case call.Complete && len(call.List) == 1:
		operands := c.Func.OperandsOf(call, call.List[0])
		if s, _ := c.Of(call.List[0], operands); s.Get.Chain != nil && s.Get.Key < len(operands) {
			return s.Get, operands[s.Get.Key]
		}
	}
	return firstGet{}, nil
}

// operandNamed returns the operand whose object key names, or -1. Key may be nil.
//
//	req    req.NamespacedName    req.Name    client.ObjectKey{Name: req.Name, ...}
func operandNamed(f *ir.Func, key ir.Value) int {
	if literal, ok := ir.Origin(key).(*ir.Composite); ok {
		for _, entry := range literal.Entries {
			if entry.Field != nil && entry.Field.Name() == "Name" {
				key = entry.Value
			}
		}
	}
	root, steps := ir.PathOf(ir.Origin(key))
	if v, ok := root.(*ir.Local); ok && kube.NamesObject(v.Type()) && !steps.EndsIn(".Namespace") {
		return slices.Index(f.Operands, v.Var)
	}
	return -1
}

// passesUp reports whether every failure of a call makes f return an error that is retried.
func passesUp(f *ir.Func, call *ir.Call, hidden bool) (fails, hides bool) {
	trace := failureOf(f, call, hidden)
	for _, instr := range trace.Instrs {
		if later, ok := instr.(*ir.Call); ok && kube.Lookup(later.Callee).Terminal {
			return false, false
		}
	}
	var returned dataflow.Holding
	for _, ret := range trace.Returns {
		returned |= trace.Returned(ret)
	}
	return returned != 0 && returned.Fails(), hidden || returned&dataflow.TheError == 0
}

func failureOf(f *ir.Func, call *ir.Call, hidden bool) *dataflow.Trace {
	if hidden {
		return effects.Follow(f, call, effects.PlainError, nil)
	}
	return effects.Follow(f, call, effects.NoConflict, nil)
}

// shortName returns "Pod" for "k8s.io/api/core/v1.Pod".
func shortName(kind string) string { return kind[strings.LastIndex(kind, ".")+1:] }
