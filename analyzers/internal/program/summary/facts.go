package summary

import (
	"fmt"
	"go/constant"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Fact is what importers know of a function. The analyzer of a [Model] must declare it.
type Fact[T any] struct {
	Summary T
	// Switches are the operands for which a constant gives another summary.
	Switches []Switch[T]
	// Made holds the summaries of what the function returns.
	Made []Made[T]
}

// A Made is the summary of a product.
type Made[T any] struct {
	callgraph.Product
	Summary T
}

// A Switch holds the summaries for the constants that an operand may be given.
type Switch[T any] struct {
	ir.Setting
	Cases []Case[T]
}

// A Case is the summary for one constant, or for [ir.OtherCase].
type Case[T any] struct {
	Constant string
	Summary  T
}

// AFact makes a *Fact a fact.
func (*Fact[T]) AFact() {}

func (f *Fact[T]) String() string { return fmt.Sprintf("%+v", *f) }

func (f *Fact[T]) made(product callgraph.Product) (summary T) {
	if i := slices.IndexFunc(f.Made, func(m Made[T]) bool { return m.Product == product }); i >= 0 {
		summary = f.Made[i].Summary
	}
	return summary
}

func (f *Fact[T]) choose(given func(ir.Setting) constant.Value) T {
	for _, sw := range f.Switches {
		c := given(sw.Setting)
		for _, known := range sw.Cases {
			if c != nil && (known.Constant == c.ExactString() || known.Constant == ir.OtherCase.ExactString()) {
				return known.Summary
			}
		}
	}
	return f.Summary
}

// Unimported is a fact that a driver may give a package which nothing imports,
// so that its functions are summarised only as far as its own findings need.
type Unimported struct{}

// AFact makes an *Unimported a fact.
func (*Unimported) AFact() {}

// Solve summarises and exports what the importers of pkg can call. Other
// functions are summarised when they are asked for.
func (m Model[T]) Solve(pass *analysis.Pass, pkg *ir.Package) *Summaries[T] {
	s := m.New(pass, pkg)
	s.Export(pass, func(summary T) T { return summary })
	return s
}

// New is [Model.Solve] for a model that calls [Summaries.Export] itself.
func (m Model[T]) New(pass *analysis.Pass, pkg *ir.Package) *Summaries[T] {
	s := &Summaries[T]{
		model: m, pkg: pkg,
		imported: map[types.Object]*Fact[T]{},
		contexts: map[variant]*Context[T]{},
		stale:    map[int][]*Context[T]{},
		groups:   map[*callgraph.Target]*group[T]{},
	}
	for _, f := range pass.AllObjectFacts() {
		if fact, ok := f.Fact.(*Fact[T]); ok {
			s.imported[f.Object] = fact
		}
	}
	return s
}

// Export tells importers what public makes of the summaries of all that they can call.
func (s *Summaries[T]) Export(pass *analysis.Pass, public func(T) T) {
	pkg := s.pkg
	if pkg.Types.Name() == "main" || pass.ImportPackageFact(pkg.Types, new(Unimported)) {
		return
	}
	export := func(obj types.Object, fact Fact[T]) {
		if !reflect.ValueOf(fact).IsZero() {
			pass.ExportObjectFact(obj, &fact)
		}
	}
	for _, f := range pkg.CalleesFirst() {
		if f.Obj != nil && f.Obj.Exported() && !f.IsTestEntry() {
			export(f.Obj, s.fact(f, public))
		}
	}
	for _, obj := range pkg.Declared() {
		if targets := pkg.Wiring(obj); len(targets.List) > 0 {
			export(obj, Fact[T]{Summary: public(s.merge(obj, targets))})
		}
	}
}

func (s *Summaries[T]) merge(obj types.Object, targets callgraph.Targets) T {
	return s.model.Merge(obj, targets, func(t callgraph.Target) (T, bool) { return s.Of(nil, t, nil) })
}

func (s *Summaries[T]) fact(f *callgraph.Func, public func(T) T) Fact[T] {
	fact := Fact[T]{Summary: public(s.Func(f))}
	for _, made := range s.pkg.Makings(f) {
		var summary T
		if made.Literal != nil {
			summary = public(s.Func(made.Literal))
		} else {
			summary = public(s.merge(made.As, made.Targets))
		}
		if !reflect.ValueOf(&summary).Elem().IsZero() {
			fact.Made = append(fact.Made, Made[T]{made.Product, summary})
		}
	}
	if reflect.ValueOf(&fact.Summary).Elem().IsZero() {
		return fact
	}
	for _, sw := range s.pkg.Lower(f).Switches() {
		cases, differs := sw.Cases, false
		if len(cases) > 0 && cases[0].Kind() != constant.Bool {
			cases = append(slices.Clip(cases), ir.OtherCase)
		}
		exported := Switch[T]{Setting: sw.Setting}
		for _, c := range cases {
			summary := public(s.summary(nil, s.variant(f, map[ir.Setting]constant.Value{sw.Setting: c})))
			exported.Cases = append(exported.Cases, Case[T]{c.ExactString(), summary})
			differs = differs || !reflect.DeepEqual(summary, fact.Summary)
		}
		if differs {
			fact.Switches = append(fact.Switches, exported)
		}
	}
	return fact
}
