package sketch

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer provides a [Program], or nil for a library. A program sketches on
// demand, so only one analyzer may use it.
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetsketch",
	Doc:        "reduce functions to what matters to a retry for ctrlvet's rules",
	Requires:   []*analysis.Analyzer{index.Analyzer},
	FactTypes:  []analysis.Fact{new(Traits), new(exported)},
	ResultType: reflect.TypeFor[*Program](),
	Run:        run,
}

// exported holds the sketches that a package's importers may need, those from
// further down included, since go vet hands it to direct importers only.
type exported struct{ Funcs []*Func }

func (*exported) AFact()           {}
func (e *exported) String() string { return fmt.Sprintf("%d sketches", len(e.Funcs)) }

// A Program gives the sketches of a package and of those that it imports.
type Program struct {
	pkg    *callgraph.Package
	traits *summary.Table[Traits]
	funcs  map[string]*Func
	source map[string]*callgraph.Func // by ID, once something has named it
	syntax map[*Node]syntax
}

type syntax struct {
	node ast.Node
	in   *callgraph.Func
}

func run(pass *analysis.Pass) (any, error) {
	pkg := index.Of(pass)
	if pkg == nil {
		return (*Program)(nil), nil
	}
	p := &Program{
		pkg:    pkg,
		funcs:  map[string]*Func{},
		source: map[string]*callgraph.Func{},
		syntax: map[*Node]syntax{},
	}
	p.traits = summary.Solve(pass, pkg, p.traitsEffect())
	var inherit []string
	for _, imp := range pkg.Types.Imports() {
		var fact exported
		if !pass.ImportPackageFact(imp, &fact) {
			continue
		}
		for _, f := range fact.Funcs {
			if p.funcs[f.ID] == nil {
				p.funcs[f.ID] = f
				// A method can be called without importing its package.
				if f.Method && f.Traits&Requests != 0 {
					inherit = append(inherit, f.ID)
				}
			}
		}
	}
	if pkg.Types.Name() != "main" {
		p.export(pass, inherit)
	}
	return p, nil
}

func (p *Program) export(pass *analysis.Pass, work []string) {
	for _, f := range p.pkg.Funcs {
		if f.Obj != nil && f.Obj.Exported() && (!f.Test || !isTestEntry(f)) {
			work = append(work, p.id(f))
		}
	}
	for _, obj := range p.pkg.Declared() {
		if ids := p.ids(p.pkg.Wiring(obj)); ids != nil && objectID(obj) != "" {
			_, method := obj.(*types.Func)
			f := &Func{ID: objectID(obj), Name: callgraph.NameOf(obj), Method: method, Targets: ids}
			f.Traits, _ = p.traits.Of(p.pkg.Wiring(obj).List[0])
			p.funcs[f.ID] = f
			work = append(work, f.ID)
		}
	}
	reached := map[string]*Func{}
	for ; len(work) > 0; work = work[1:] {
		if f := p.Func(work[0]); f != nil && reached[f.ID] == nil {
			reached[f.ID] = f
			work = f.appendMentions(work)
		}
	}
	if len(reached) > 0 {
		byID := func(a, b *Func) int { return cmp.Compare(a.ID, b.ID) }
		pass.ExportPackageFact(&exported{Funcs: slices.SortedFunc(maps.Values(reached), byID)})
	}
}

// isTestEntry reports whether only the testing package calls f.
func isTestEntry(f *callgraph.Func) bool {
	return len(f.Operands) == 1 && len(f.Callers) == 0 && f.Sig.Results().Len() == 0
}

func (f *Func) appendMentions(ids []string) []string {
	var visit func(*Node)
	visit = func(n *Node) {
		ids = append(ids, n.Targets...)
		for _, arg := range n.Args {
			visit(arg)
		}
	}
	for _, b := range f.Blocks {
		for _, step := range b.Steps {
			visit(step)
		}
	}
	return append(ids, f.Targets...)
}

// Roots returns the declarations in which a retry may start, callees first.
func (p *Program) Roots() []*callgraph.Func {
	var roots []*callgraph.Func
	for _, f := range p.pkg.CalleesFirst() {
		if f.Parent == nil && p.traits.Func(f).MayRetry() {
			roots = append(roots, f)
		}
	}
	return roots
}

// Of returns the sketch of a declaration of this package.
func (p *Program) Of(f *callgraph.Func) *Func {
	id := p.id(f)
	if p.funcs[id] == nil {
		f.Do(func() { p.sketchDecl(f.Outermost()) })
	}
	return p.funcs[id]
}

// Func returns the sketch with the given ID. It returns nil for a function
// that does not matter to a retry, or whose code is not read.
func (p *Program) Func(id string) *Func {
	if f := p.source[id]; f != nil {
		if !p.matters(f) {
			return nil
		}
		return p.Of(f)
	}
	return p.funcs[id]
}

// NameOf names f as this package's code would.
func (p *Program) NameOf(f *Func) string {
	if f.Method || p.source[f.ID] != nil {
		return f.Name
	}
	return f.Package + "." + f.Name
}

// Syntax returns the code that n stands for, if that is in this package.
func (p *Program) Syntax(n *Node) (inspector.Cursor, bool) {
	s, ok := p.syntax[n]
	if !ok {
		return inspector.Cursor{}, false
	}
	return s.in.Cursor.FindNode(s.node)
}

func (p *Program) id(f *callgraph.Func) string {
	id := fmt.Sprintf("%s#%d", p.pkg.Types.Path(), f.Index)
	if f.Obj != nil && f.Obj.Exported() {
		id = objectID(f.Obj)
	}
	p.source[id] = f
	return id
}

// objectID returns the ID by which importers know obj. A field has none.
func objectID(obj types.Object) string {
	if fn, ok := obj.(*types.Func); ok {
		return fn.FullName()
	}
	if obj.Parent() == nil {
		return ""
	}
	return obj.Pkg().Path() + "." + obj.Name()
}

// ids returns the IDs of the targets, or nil unless the code of all is read.
func (p *Program) ids(targets callgraph.Targets) []string {
	if !targets.Complete || targets.Param != nil {
		return nil
	}
	var ids []string
	for _, t := range targets.List {
		switch {
		case t.Func != nil:
			ids = append(ids, p.id(t.Func))
		case p.pkg.Owns(t.Obj.Pkg()) && objectID(t.Obj) != "":
			ids = append(ids, objectID(t.Obj))
		default:
			return nil
		}
	}
	return ids
}
