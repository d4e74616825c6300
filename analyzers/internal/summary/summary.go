// Package summary indexes a package's functions, resolves their calls, and
// computes what each function does from what its callees do, across packages.
package summary

import (
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// Analyzer provides a [Package]; see [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetsummary",
	Doc:        "index functions and resolve calls for ctrlvet's rules",
	Requires:   []*analysis.Analyzer{settings.Analyzer},
	FactTypes:  []analysis.Fact{new(covered), new(wired), new(noReturn)},
	ResultType: reflect.TypeFor[*Package](),
	Run:        run,
}

// Of returns the package of a pass whose analyzer requires [Analyzer].
// It returns nil for a library, whose code is not read.
func Of(pass *analysis.Pass) *Package { return pass.ResultOf[Analyzer].(*Package) }

// A Package is the index of one package. Analyzers may share it concurrently.
type Package struct {
	Types    *types.Package
	Info     *types.Info
	Root     inspector.Cursor
	Settings *settings.Settings
	// Funcs are the functions and literals that have a body, in source order.
	Funcs []*Func

	pass      *analysis.Pass
	own       map[string]bool
	byObject  map[*types.Func]*Func
	byNode    map[ast.Node]*Func
	calls     map[*ast.CallExpr]*Call
	stores    map[*types.Var][]Store
	ranged    map[*types.Var]ast.Expr   // what a loop variable is an element of
	inserted  map[*types.Var][]ast.Expr // the values of v[key] = value
	operands  map[*types.Var]*Func
	escapes   map[*types.Func]bool // used as a value, so some callers are unseen
	imported  map[types.Object]*wired
	noReturns map[*types.Func]bool
	declared  []types.Object // interface methods and func-valued fields and variables
	order     []*Func

	mu       sync.Mutex // guards resolution after run has returned
	resolved map[types.Object]*Targets
	impls    map[*types.Func][]*types.Func
}

// covered lists the packages, this one and those below it, whose code is read.
// It is complete in itself since go vet hands it to direct importers only.
type covered struct{ Paths []string }

func (*covered) AFact()           {}
func (c *covered) String() string { return "covered " + strings.Join(c.Paths, " ") }

func run(pass *analysis.Pass) (any, error) {
	s := settings.Of(pass)
	if !s.Covers(pass) {
		return (*Package)(nil), nil
	}
	p := &Package{
		Types:     pass.Pkg,
		Info:      pass.TypesInfo,
		Root:      inspector.New(pass.Files).Root(),
		Settings:  s,
		pass:      pass,
		own:       map[string]bool{pass.Pkg.Path(): true},
		byObject:  map[*types.Func]*Func{},
		byNode:    map[ast.Node]*Func{},
		calls:     map[*ast.CallExpr]*Call{},
		stores:    map[*types.Var][]Store{},
		ranged:    map[*types.Var]ast.Expr{},
		inserted:  map[*types.Var][]ast.Expr{},
		operands:  map[*types.Var]*Func{},
		escapes:   map[*types.Func]bool{},
		imported:  map[types.Object]*wired{},
		noReturns: map[*types.Func]bool{},
		resolved:  map[types.Object]*Targets{},
	}
	p.importFacts()
	p.index()
	for _, f := range p.Funcs {
		for _, call := range f.Calls {
			call.Targets = p.targets(call.Expr.Fun)
			p.link(f, call.Targets)
		}
	}
	p.order = calleesFirst(p.Funcs)
	p.findNoReturns()
	p.exportFacts()
	return p, nil
}

// importFacts reads all facts at once: a pass may not be asked after its run.
func (p *Package) importFacts() {
	for _, imp := range p.Types.Imports() {
		var fact covered
		if p.pass.ImportPackageFact(imp, &fact) {
			for _, path := range fact.Paths {
				p.own[path] = true
			}
		}
	}
	for _, f := range p.pass.AllObjectFacts() {
		switch fact := f.Fact.(type) {
		case *wired:
			p.imported[f.Object] = fact
		case *noReturn:
			p.noReturns[f.Object.(*types.Func)] = true
		}
	}
}

func (p *Package) exportFacts() {
	p.pass.ExportPackageFact(&covered{Paths: slices.Sorted(maps.Keys(p.own))})
	for _, obj := range p.declared {
		if t := p.Wiring(obj); len(t.List) > 0 {
			p.pass.ExportObjectFact(obj, &wired{Complete: t.Complete})
		}
	}
}

// Owns reports whether the code of pkg is read, so that a function of it
// without a summary is known to have no effect.
func (p *Package) Owns(pkg *types.Package) bool { return pkg != nil && p.own[pkg.Path()] }

// FuncOf returns the function that obj declares in this package, or nil.
func (p *Package) FuncOf(obj *types.Func) *Func { return p.byObject[obj.Origin()] }

// FuncAt returns the function of a FuncDecl or FuncLit node, or nil.
func (p *Package) FuncAt(n ast.Node) *Func { return p.byNode[n] }

// Enclosing returns the innermost function that is or contains cur, or nil.
func (p *Package) Enclosing(cur inspector.Cursor) *Func {
	for c := range cur.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return p.byNode[c.Node()]
	}
	return nil
}

// CallAt returns the call of e, or nil for a conversion and for a call that
// is in no function.
func (p *Package) CallAt(e *ast.CallExpr) *Call { return p.calls[e] }

// Declared returns the exported interface methods, and the exported func-valued
// fields and variables, that the package declares.
func (p *Package) Declared() []types.Object { return p.declared }
