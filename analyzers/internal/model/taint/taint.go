package taint

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides a [*Result], which is nil for a library.
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvettaint",
	Doc:       "follow cluster data for ctrlvet's rules",
	FactTypes: []analysis.Fact{new(summary.Fact[Summary]), new(schema)},
}, analyze)

// A Result traces the functions of one package. Rules may share it concurrently.
type Result struct {
	// SeesCluster is false for a package that can have no cluster data but what its importers give it.
	SeesCluster bool

	pkg       *ir.Package
	summaries *summary.Summaries[Summary]
	schemas   map[types.Object]*schema
	typeInfos sync.Map // from types.Type to typeInfo
	kept      kept
}

// A Summary is what a call of a function does with data.
type Summary struct {
	// Results and Writes have a part for each result and each operand; see [nth].
	// A write adds to what the operand holds.
	Results, Writes *Value
	// Checks hold if the function succeeds, and Repairs whenever it returns.
	Checks, Repairs []Check
	Calls           []FuncCall
	// Fails says that it makes an error, and never returns nil.
	Fails bool
	// Recovers says that it stops a panic for good, if it is deferred.
	Recovers bool
}

// A FuncCall is a function's call of one of its own operands.
type FuncCall struct {
	Operand int
	Setting Setting
	// Args has a part for each argument.
	Args *Value
}

// A Setting is what lies between a caller and a panic in its callee.
type Setting int

// The settings. Of several, the innermost counts.
const (
	Inline Setting = iota
	UnderRecover
	InGoroutine
)

func analyze(pass *analysis.Pass, pkg *ir.Package) *Result {
	r := &Result{SeesCluster: kube.KnowsObjects(pkg.Types), pkg: pkg, schemas: schemas(pass)}
	r.kept = kept{
		traces: map[*callgraph.Func]*Trace{}, informed: map[*callgraph.Func]byCallee{},
		worst: map[*Parts]*Parts{}, answers: map[question]Kind{},
	}
	r.summaries = summary.Model[Summary]{Skip: skipped, Summarise: r.summarise, Merge: merge, Key: Summary.key}.New(pass, pkg)
	r.summaries.Export(pass, Summary.exported)
	return r
}

// skipped leaves out tests and generated code, but for getters.
func skipped(f *callgraph.Func) bool { return f.Test || f.Generated && len(f.Calls) > 0 }

func (r *Result) summarise(c *summary.Context[Summary]) Summary {
	t := &Trace{Result: r, f: c.Func, budget: c.Budget, of: c.Of, distinct: c.Targets, recursive: c.Repeated}
	t.solve()
	s := c.Previous.join(t.summary.folded())
	c.Budget.Keep(s.size() - c.Previous.size())
	return s
}

func (s Summary) key() string { return fmt.Sprint(s) }

func (s Summary) size() int { return s.Results.distance(nil) + s.Writes.distance(nil) + len(s.Checks) }

func (s Summary) folded() Summary {
	fold := func(checks []Check) []Check {
		return access.Fold(checks, func(c *Check) *access.Steps { return &c.Path }, func(c Check) Check { c.Path = ""; return c })
	}
	s.Results, s.Writes, s.Checks, s.Repairs = s.Results.folded(), s.Writes.folded(), fold(s.Checks), fold(s.Repairs)
	for i, call := range s.Calls {
		s.Calls[i].Args = call.Args.folded()
	}
	return s
}

// Trace returns the values of f at each of its instructions.
func (r *Result) Trace(f *ir.Func) *Trace { return r.trace(f, nil) }

func (r *Result) trace(f *ir.Func, handed map[int]*Value) *Trace {
	t := &Trace{Result: r, f: f, handed: handed, budget: dataflow.NewBudget(f.Source), calls: map[*ir.Call][]Call{}, stores: map[Source]*Value{}}
	t.of = func(target callgraph.Target, operands []ir.Value) (Summary, bool) {
		return r.summaries.Of(f, target, operands)
	}
	f.Source.Do(t.solve)
	return t
}

func (s Summary) join(other Summary) Summary {
	s.Results, s.Writes = s.Results.Join(other.Results), s.Writes.Join(other.Writes)
	s.Fails, s.Recovers = s.Fails || other.Fails, s.Recovers || other.Recovers
	s.Checks, s.Repairs = joinChecks(s.Checks, other.Checks), joinChecks(s.Repairs, other.Repairs)
	s.Calls = slices.Clone(s.Calls)
	for _, call := range other.Calls {
		s.addCall(call)
	}
	return s
}

func joinChecks(a, b []Check) []Check {
	if len(b) == 0 {
		return a
	}
	kinds := map[Check]Kind{}
	for _, c := range slices.Concat(a, b) {
		kinds[Check{Operand: c.Operand, Path: c.Path, ByFalse: c.ByFalse}] |= c.Kinds
	}
	checks := slices.SortedFunc(maps.Keys(kinds), func(a, b Check) int {
		return cmp.Or(cmp.Compare(a.Operand, b.Operand), cmp.Compare(a.Path, b.Path), cmp.Compare(strconv.FormatBool(a.ByFalse), strconv.FormatBool(b.ByFalse)))
	})
	for i, c := range checks {
		checks[i].Kinds = kinds[c]
	}
	return checks
}

func (s *Summary) addCall(call FuncCall) {
	i := slices.IndexFunc(s.Calls, func(c FuncCall) bool { return c.Operand == call.Operand && c.Setting == call.Setting })
	if i < 0 {
		s.Calls = append(s.Calls, call)
	} else {
		s.Calls[i].Args = s.Calls[i].Args.Join(call.Args)
	}
}

// exported returns s without the variables of its package.
func (s Summary) exported() Summary {
	s.Calls = slices.Clone(s.Calls)
	public := func(v *Value) *Value {
		return v.mapped(func(f Flow) *Value {
			if f.From < Cluster {
				return nil
			}
			return &Value{Flows: []Flow{f}}
		})
	}
	s.Results, s.Writes = public(s.Results), public(s.Writes)
	for i := range s.Calls {
		s.Calls[i].Args = public(s.Calls[i].Args)
	}
	return s
}

func merge(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) (Summary, bool)) Summary {
	var merged Summary
	for _, target := range targets.List {
		s, _ := of(target)
		if operands := Operands(obj, target); operands != nil {
			s = Summary{Results: s.Results.mapped(func(f Flow) *Value { return f.Across(operands, false) })}
		}
		merged = merged.join(s)
	}
	return merged
}

// Operands returns the operands of a target in terms of those of the field or
// variable obj that holds it. It returns nil for a method, which has the same.
func Operands(obj types.Object, target callgraph.Target) []*Value {
	if _, method := obj.(*types.Func); method {
		return nil
	}
	operands := []*Value{}
	if target.Bound {
		operands = append(operands, nil)
	}
	for i := range callgraph.SignatureOf(obj).Params().Len() {
		operands = append(operands, Source(i+1).value())
	}
	return operands
}
