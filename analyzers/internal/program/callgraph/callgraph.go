// Package callgraph indexes a package's functions and resolves their calls.
package callgraph

import (
	"go/ast"
	"go/types"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/refactor/satisfy"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// A Package is the index of one package. Analyzers may share it concurrently.
type Package struct {
	Types    *types.Package
	Info     *types.Info
	Root     inspector.Cursor
	Settings *settings.Settings
	Library  Library
	// Funcs are the functions and literals that have a body, in source order.
	Funcs []*Func
	// Conversions returns those to interfaces, outside tests. Do not change the set.
	Conversions func() map[satisfy.Constraint]bool

	pass        *analysis.Pass
	own         map[string]bool
	byObject    map[*types.Func]*Func
	byNode      map[ast.Node]*Func
	calls       map[*ast.CallExpr]*Call
	stores      map[*types.Var][]Store
	ranged      map[*types.Var]ast.Expr   // what a loop variable is an element of
	inserted    map[*types.Var][]ast.Expr // the values of v[key] = value
	handed      map[*types.Var][]ast.Expr // what calls that do not name a function give to its operand
	unordered   map[*types.Var]bool       // it is captured, ranged into, or has its address taken
	makings     map[*Func][]Making
	operands    map[*types.Var]*Func
	escapes     map[*types.Func]bool         // used as a value, so some callers are unseen
	mentions    map[*types.Func][]*ast.Ident // but for the calls in functions
	required    map[string]bool              // the methods of the interfaces that the package spells out
	imported    map[types.Object]*wired
	makers      map[*types.Func]*maker
	noReturns   map[*types.Func]bool
	declared    []types.Object // interface methods and func-valued fields and variables
	dispatchers map[*Target]*Func
	order       []*Func

	mu           sync.Mutex              // guards resolution after run has returned
	initializers map[*ast.CallExpr]*Call // calls outside functions
	traced       map[version]*origins
	held         map[slot]*origins
	resolved     map[question]Targets
	asked        map[result]Targets
	impls        map[*types.Func][]*types.Func
}

// New indexes the package of a pass, and exports what its importers need.
func New(pass *analysis.Pass, s *settings.Settings, library Library) *Package {
	p := &Package{
		Types:        pass.Pkg,
		Info:         pass.TypesInfo,
		Root:         inspector.New(pass.Files).Root(),
		Library:      library,
		Settings:     s,
		pass:         pass,
		own:          map[string]bool{pass.Pkg.Path(): true},
		byObject:     map[*types.Func]*Func{},
		byNode:       map[ast.Node]*Func{},
		calls:        map[*ast.CallExpr]*Call{},
		stores:       map[*types.Var][]Store{},
		ranged:       map[*types.Var]ast.Expr{},
		inserted:     map[*types.Var][]ast.Expr{},
		handed:       map[*types.Var][]ast.Expr{},
		unordered:    map[*types.Var]bool{},
		makings:      map[*Func][]Making{},
		operands:     map[*types.Var]*Func{},
		escapes:      map[*types.Func]bool{},
		mentions:     map[*types.Func][]*ast.Ident{},
		required:     map[string]bool{},
		imported:     map[types.Object]*wired{},
		noReturns:    map[*types.Func]bool{},
		dispatchers:  map[*Target]*Func{},
		makers:       map[*types.Func]*maker{},
		initializers: map[*ast.CallExpr]*Call{},
		traced:       map[version]*origins{},
		held:         map[slot]*origins{},
		asked:        map[result]Targets{},
		resolved:     map[question]Targets{},
	}
	p.Conversions = sync.OnceValue(p.findConversions)
	p.importFacts()
	p.index()
	p.resolveCalls()
	for _, f := range p.Funcs {
		for _, call := range f.Calls {
			p.link(call)
		}
	}
	p.order = p.calleesFirst()
	p.shareCaptures()
	p.findNoReturns()
	p.exportFacts()
	return p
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

// Reads reports whether the code behind obj is read, in this package or another.
func (p *Package) Reads(obj types.Object) bool {
	return obj != nil && p.Owns(obj.Pkg()) && (!isDynamic(obj) || p.imported[obj] != nil)
}
