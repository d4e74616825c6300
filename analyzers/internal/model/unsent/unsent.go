package unsent

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides a [Result]; see [Of].
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetunsent",
	Doc:       "find the changes that writes drop for ctrlvet's rules",
	FactTypes: []analysis.Fact{new(summary.Fact[[]operandEvent]), new(hasStatus)},
}, run)

// Of returns the result of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) *Result { return pass.ResultOf[Analyzer].(*Result) }

// A Result knows what a package's functions do with API objects.
type Result struct {
	pkg       *ir.Package
	summaries *summary.Summaries[[]operandEvent]
	// withStatus holds the names of the custom resources that have a status subresource.
	withStatus map[string]bool
}

// hasStatus is the fact that a type's marker asks for a status subresource.
type hasStatus struct{ Marked bool }

func (*hasStatus) AFact()         {}
func (*hasStatus) String() string { return "hasStatus" }

func run(pass *analysis.Pass, pkg *ir.Package) *Result {
	r := &Result{pkg: pkg, withStatus: map[string]bool{}}
	for _, file := range pass.Files {
		for name := range markedTypes(file) {
			pass.ExportObjectFact(pass.TypesInfo.Defs[name], &hasStatus{true})
		}
	}
	for _, f := range pass.AllObjectFacts() {
		if _, ok := f.Fact.(*hasStatus); ok {
			r.withStatus[kube.TypeName(f.Object.Type())] = true
		}
	}
	r.findStatusWrites()
	r.summaries = summary.Model[[]operandEvent]{Skip: hasNoObjects, Summarise: summarise, Merge: merge, Key: key}.Solve(pass, pkg)
	return r
}

// markedTypes returns the types with the marker, which may stand apart from their comment.
func markedTypes(file *ast.File) map[*ast.Ident]bool {
	marked := map[*ast.Ident]bool{}
	for _, group := range file.Comments {
		if !slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return kube.IsStatusMarker(c.Text) }) {
			continue
		}
		next := slices.IndexFunc(file.Decls, func(d ast.Decl) bool { return d.End() > group.End() })
		if next < 0 {
			continue
		}
		if decl, ok := file.Decls[next].(*ast.GenDecl); ok && decl.Tok == token.TYPE {
			if i := slices.IndexFunc(decl.Specs, func(s ast.Spec) bool { return s.Pos() > group.End() }); i >= 0 {
				marked[decl.Specs[i].(*ast.TypeSpec).Name] = true
			}
		}
	}
	return marked
}

// findStatusWrites adds the libraries' kinds whose status the package writes.
// Without the subresource, that would fail.
func (r *Result) findStatusWrites() {
	for _, f := range r.pkg.Funcs {
		for _, site := range f.Calls {
			request := kube.Lookup(site.Callee).Request
			if f.Test || f.Generated || !request.Verb.Writes() || request.Object < 0 {
				continue
			}
			if call := r.pkg.Lower(f).CallAt(site.Expr); call != nil && endpointOf(call) == kube.StatusEndpoint {
				r.withStatus[kube.TypeName(call.Args[request.Object].Type())] = true
			}
		}
	}
}

// An operandEvent is an event on a part of an operand, or of the first result.
type operandEvent struct {
	Operand int
	Steps   access.Steps
	Action
}

const firstResult = -1

func key(summary []operandEvent) string { return fmt.Sprint(summary) }

func holdsObject(t types.Type) bool { return kube.IsAPIType(t) || kube.IsObject(t) }

// mayHoldObject is holdsObject for an operand, which may also be generic, or a func that is given one.
func mayHoldObject(t types.Type) bool {
	return holdsObject(t) || gotype.IsGeneric(t) || gotype.IsFunc(t) || gotype.IsFunc(gotype.Elem(t))
}

func hasNoObjects(f *callgraph.Func) bool {
	holds := func(v *types.Var) bool { return mayHoldObject(v.Type()) }
	return f.Test || f.Generated || !slices.ContainsFunc(f.Operands, holds) && !slices.ContainsFunc(f.Captured, holds) &&
		(f.Sig.Results().Len() == 0 || !holds(f.Sig.Results().At(0)))
}

func summarise(c *summary.Context[[]operandEvent]) []operandEvent {
	all, built := slices.Clip(c.Previous), builtBy(c.Func)
	read := reader{f: c.Func, of: c.Of, distinct: c.Targets}
	var operands []Place // a captured variable may be another name for a place
	for _, v := range c.Func.Operands {
		operands = append(operands, placeOfVar(v))
	}
	for instr := range c.Func.Instrs() {
		for _, e := range read.events(instr) {
			c.Budget.Spend(1 + len(all))
			own := operandEvent{slices.Index(operands, Place{Var: e.Var}), widen(e.Steps), e.Action}
			switch {
			case e.Var == built && (e.Kind == changes || e.Kind == initializes):
				own.Operand, own.Kind = firstResult, initializes
			case own.Operand < 0 || e.Kind == replaces || !mayHoldObject(e.Var.Type):
				continue
			case e.Kind == changes && gotype.IsStruct(e.Var.Type) && !e.Var.Captured:
				continue // the function's own copy
			}
			if !slices.Contains(all, own) {
				all = append(all, own)
			}
		}
	}
	return all
}

// builtBy returns the variable that f returns, if a literal gives it its only value.
func builtBy(f *ir.Func) (built *ir.Var) {
	for instr := range f.Instrs() {
		if ret, ok := instr.(*ir.Return); ok && len(ret.Results) > 0 && holdsObject(ret.Results[0].Type()) {
			if literalOf(ret.Results[0]) != nil {
				return returned
			}
			if p := placeOf(ret.Results[0]); p.Var != nil && p.Steps == "" && literalOf(ir.Origin(ret.Results[0])) != nil {
				built = p.Var
			}
		}
	}
	return built
}

// returned stands for a literal that is returned at once.
var returned = &ir.Var{Type: types.Typ[types.Invalid]}

// widen keeps the first two fields of steps, as in .Spec.Replicas.
func widen(steps access.Steps) access.Steps {
	first, rest := steps.Cut()
	second, _ := rest.Cut()
	return first + second
}

// merge gives an interface's method the events of all its implementations.
func merge(obj types.Object, targets callgraph.Targets, of func(callgraph.Target) ([]operandEvent, bool)) (all []operandEvent) {
	_, isMethod := obj.(*types.Func)
	for _, t := range targets.List {
		events, _ := of(t)
		for _, e := range events {
			if t.Bound && !isMethod {
				e.Operand--
			}
			if e.Kind == handed || e.Kind == runs { // which of the targets is given which func is not known
				e.Action = Action{Kind: escapes}
			}
			if e.Operand >= 0 && !slices.Contains(all, e) {
				all = append(all, e)
			}
		}
	}
	return all
}
