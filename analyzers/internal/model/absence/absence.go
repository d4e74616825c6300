package absence

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides a [Result]; see [Of].
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlvetabsence",
	Doc:       "find unchecked uses of optional fields for ctrlvet's rules",
	Requires:  []*analysis.Analyzer{callback.Analyzer},
	FactTypes: []analysis.Fact{new(summary.Fact[Summary]), new(optional)},
}, run)

// Of returns the result of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) Result { return pass.ResultOf[Analyzer].(Result) }

// A Result is what the model found in a package.
type Result struct {
	Bugs []Bug
	// Exported are the chains of the uses that are left to importers.
	Exported []chain.Chain
}

// A Use is a way to use a value that panics if it is absent.
type Use int

// The uses.
const (
	Deref Use = iota + 1 // of a pointer
	Index                // of a list, at its start or its end
	Store                // into a map
)

// A Gap is a part of an object that may be absent. The zero value is none.
type Gap struct {
	// Name is a struct and its field, such as PodSpec.Affinity, or a function.
	Name string
	// Doubtful says that something out of sight may well rule its absence out.
	Doubtful bool
}

// A Bug is a route from a stored object to an unchecked use of a part of it.
type Bug struct {
	// At is the use, or the call that leads to it.
	At ast.Node
	Need
	// Sites are the unchecked uses of that part, and of what lies below it, in
	// the function at the end of the chain. There are none if it is imported.
	Sites []Site
	// Cached says that the object may be an informer's own.
	Cached bool
}

// A Site is a use of the value X.
type Site struct {
	X   ast.Expr
	Use Use

	of *place
}

// A model holds what the scans of a package's functions share.
type model struct {
	pass      *analysis.Pass
	callbacks *callback.Result
	gaps      map[*types.Var]Gap
	defaulted map[*types.Var]bool
	bugs      map[*callgraph.Func][]Bug
	sites     map[chain.Place][]Site
}

func run(pass *analysis.Pass, pkg *ir.Package) (r Result) {
	if !kube.KnowsObjects(pass.Pkg) || servesTests(pass) {
		return r
	}
	m := &model{
		pass: pass, callbacks: callback.Of(pass), defaulted: defaulted(pkg),
		gaps: map[*types.Var]Gap{}, bugs: map[*callgraph.Func][]Bug{}, sites: map[chain.Place][]Site{},
	}
	m.exportOptional()
	summaries := summary.Model[Summary]{Skip: skip, Summarise: m.summarise, Merge: merge}.Solve(pass, pkg)
	filtered, upheld := m.filtered(summaries), sync.OnceValue(func() upheld { return findUpheld(pkg) })
	for _, f := range pkg.Funcs {
		for _, need := range summaries.Func(f).Needs {
			if f.Obj != nil && f.Obj.Exported() {
				r.Exported = append(r.Exported, need.Chain)
			}
		}
		for _, bug := range m.bugs[f] {
			if _, last := bug.Steps.Last(); !filtered[last] {
				bug.Gap.Doubtful = bug.Gap.Doubtful || upheld().beside(f, bug.Gap)
				bug.Sites = m.sites[bug.Last().Place]
				r.Bugs = append(r.Bugs, bug)
			}
		}
	}
	return r
}

// servesTests reports whether the package is not shipped. Tests use the objects that they have made.
func servesTests(pass *analysis.Pass) bool {
	return pass.Module != nil && kube.IsAside(path.Base(pass.Module.Path)+strings.TrimPrefix(pass.Pkg.Path(), pass.Module.Path))
}

// skip leaves out tests and their helpers, and all generated code but that which sets defaults.
func skip(f *callgraph.Func) bool {
	if f.Test || f.Generated && !setsDefaults(f) {
		return true
	}
	for file := range f.Cursor.Enclosing((*ast.File)(nil)) {
		return slices.ContainsFunc(file.Node().(*ast.File).Imports, func(spec *ast.ImportSpec) bool {
			return kube.IsTestFramework(strings.Trim(spec.Path.Value, `"`))
		})
	}
	return false
}

// filtered returns the last steps of the parts without which a predicate or a
// filter of the package turns an event down.
func (m *model) filtered(summaries *summary.Summaries[Summary]) map[access.Steps]bool {
	steps := map[access.Steps]bool{}
	for _, c := range m.callbacks.Callbacks {
		if c.Kind != kube.Predicate && c.Kind != kube.Filter {
			continue
		}
		s, _ := summaries.Of(nil, callgraph.Target{Func: c.Func, Obj: c.Imported}, nil)
		for _, result := range s.Results {
			for _, part := range result.IfSet {
				_, last := part.Steps.Last()
				steps[last] = last != ""
			}
		}
	}
	return steps
}

// given returns the operands in which a library hands stored objects to f.
func (m *model) given(f *callgraph.Func) (operands []int, from origin) {
	first := len(f.Operands) - f.Sig.Params().Len()
	for _, c := range m.callbacks.For(f) {
		for _, object := range c.Objects {
			operands, from = append(operands, first+object.Param), fromCache
		}
	}
	if root, _ := m.callbacks.RootOf(f); root.Kind == kube.RootReconcile || root.Kind == kube.RootWebhook {
		if i := slices.IndexFunc(f.Operands, func(v *types.Var) bool { return kube.IsObject(v.Type()) }); i >= 0 {
			return []int{i}, fromServer
		}
	}
	return operands, from
}
