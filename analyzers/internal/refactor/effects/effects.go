package effects

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// Analyzer summarises the effects of the user's functions; see [Of].
var Analyzer = index.Model(analysis.Analyzer{
	Name:      "ctrlveteffects",
	Doc:       "summarise what functions do for ctrlvet's fixes",
	FactTypes: []analysis.Fact{new(summary.Fact[Summary])},
}, func(pass *analysis.Pass, pkg *ir.Package) *Package {
	p := &Package{Package: pkg, memories: map[*callgraph.Func]*memory{}}
	p.summaries = model(pkg.Package).Solve(pass, pkg)
	p.runBy = sync.OnceValue(p.findRunners)
	return p
})

// Of returns the package of a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) *Package { return pass.ResultOf[Analyzer].(*Package) }

// A Package answers questions about its statements. Rules may share it concurrently.
type Package struct {
	*ir.Package
	summaries *summary.Summaries[Summary]
	runBy     func() *callgraph.CallerIndex
	listings  sync.Map // of each *ir.Func that was asked about
	handlings sync.Map // of each *callgraph.Call that was asked about

	mu       sync.Mutex
	memories map[*callgraph.Func]*memory // by declaration
}

// A Class is a set of things that code does besides computing and storing.
// Pure code has none.
type Class uint16

// The classes.
const (
	Print   Class = 1 << iota // writes a log line
	Record                    // records an event
	Read                      // asks the API server
	Write                     // changes the cluster
	Enqueue                   // hands a key to a work queue
	Wait                      // sleeps, or waits for a timer or a context
	Acquire                   // takes a lock, and keeps it
	Release                   // gives back a lock or a queue's item
	Exit                      // may panic, or end the process or the test
	Unknown                   // may do anything

	// Log tells people, in either way.
	Log = Print | Record
)

// An Effect is what some code may do.
type Effect struct {
	Classes Class
	// Loads and Stores hold each place under all the names by which the
	// declaration may reach it. Unknown code stores to all that it is given.
	Loads, Stores []access.Path

	causes []cause
	// loaded and changed hold the locations behind Loads and Stores, so that each is followed once.
	loaded, changed map[location]bool
	// stored groups Stores by place, each from the name in the code to those that it stands for.
	stored [][]access.Path
}

// A cause is the first call or operation to add some classes to an effect.
type cause struct {
	classes Class
	syntax  ast.Node
}

func (e *Effect) add(classes Class, syntax ast.Node) {
	if classes&^e.Classes != 0 {
		e.Classes, e.causes = e.Classes|classes, append(e.causes, cause{classes, syntax})
	}
}

// Has reports whether e has any of the classes.
func (e Effect) Has(classes Class) bool { return e.Classes&classes != 0 }

// Beyond names, for a message, the first thing that e does outside the allowed
// classes: "the call of `pool.Take`". It returns "" if there is none.
func (e Effect) Beyond(allowed Class) string {
	for _, c := range e.causes {
		if c.classes&^allowed == 0 {
			continue
		}
		if call, ok := c.syntax.(*ast.CallExpr); ok {
			return "the call of `" + calleeText(call) + "`"
		}
		return "the channel operation"
	}
	return ""
}

// Calls reports whether all of e's classes come from calls, and none from a channel.
func (e Effect) Calls() bool {
	return !slices.ContainsFunc(e.causes, func(c cause) bool { _, call := c.syntax.(*ast.CallExpr); return !call })
}

// calleeText is short for a chain of calls: a.b().c().Update gives Update.
func calleeText(call *ast.CallExpr) string {
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.FuncLit:
		return "func"
	case *ast.SelectorExpr:
		if _, chained := fun.X.(*ast.CallExpr); chained {
			return fun.Sel.Name
		}
	}
	return types.ExprString(call.Fun)
}

// Outside returns the stores that outlast the code in scope.
func (e Effect) Outside(scope ...inspector.Cursor) []access.Path {
	return slices.DeleteFunc(slices.Clone(e.Stores), func(p access.Path) bool { return diesWith(p, scope) })
}

// Besides returns e without its stores to v, and to whatever they reach through v.
func (e Effect) Besides(v *types.Var) Effect {
	e.Stores = nil
	for _, names := range e.stored {
		if i := slices.IndexFunc(names, func(p access.Path) bool { return p.Var == v }); i >= 0 {
			names = names[:i]
		}
		e.Stores = append(e.Stores, names...)
	}
	return e
}

// Through returns the places, as the code names them, by which e stores to p.
func (e Effect) Through(p access.Path) (spelled []access.Path) {
	for _, names := range e.stored {
		if slices.Contains(names, p) {
			spelled = append(spelled, names[0])
		}
	}
	return spelled
}

// Lasting is like [Effect.Beyond], but also names a store that outlasts scope:
// "the change to `c.busy`".
func (e Effect) Lasting(allowed Class, scope ...inspector.Cursor) string {
	if what := e.Beyond(allowed); what != "" {
		return what
	}
	for _, p := range e.Outside(scope...) {
		return "the change to " + Describe(p)
	}
	return ""
}

// Of returns the effect of running statements or expressions of one function.
// A literal among them counts where it is called, and a defer where it stands.
func (p *Package) Of(nodes ...inspector.Cursor) Effect {
	if len(nodes) == 0 {
		return Effect{}
	}
	f := p.Around(nodes[0])
	r := p.reader(f, p.memoryOf(f.Source))
	var e Effect
	for _, instr := range p.listingOf(f).within(nodes) {
		r.read(instr, &e)
	}
	return e
}

// OfInstrs returns the effect of the chosen instructions of f.
func (p *Package) OfInstrs(f *ir.Func, chosen func(ir.Instr) bool) Effect {
	r := p.reader(f, p.memoryOf(f.Source))
	var e Effect
	for instr := range f.Instrs() {
		if chosen(instr) {
			r.read(instr, &e)
		}
	}
	return e
}

// OfInstr returns the effect of one instruction of f.
func (p *Package) OfInstr(f *ir.Func, instr ir.Instr) (e Effect) {
	p.reader(f, p.memoryOf(f.Source)).read(instr, &e)
	return e
}

// OfTrace returns the effect of what a trace reaches, but for deferred calls.
func (p *Package) OfTrace(t *dataflow.Trace) Effect {
	return p.OfReached(t, func(ir.Instr) bool { return true })
}

// OfReached is [Package.OfTrace] for the chosen instructions.
func (p *Package) OfReached(t *dataflow.Trace, chosen func(ir.Instr) bool) Effect {
	return p.OfInstrs(t.Func, func(instr ir.Instr) bool { return t.Reaches(instr) && !isDeferred(instr) && chosen(instr) })
}

// Names returns a place of the function around c under all its names.
func (p *Package) Names(c inspector.Cursor, place access.Path) []access.Path {
	f := p.Around(c)
	if v := f.Var(place.Var); v != nil {
		return p.memoryOf(f.Source).places(location{local: v, steps: place.Steps})
	}
	return []access.Path{place}
}

// PathOf returns the path of a value, if it lies in a variable of the source.
func PathOf(v ir.Value) (access.Path, bool) {
	switch root, steps := ir.PathOf(v); root := root.(type) {
	case *ir.Local:
		return access.Path{Var: root.Var.Obj, Steps: steps}, root.Var.Obj != nil
	case *ir.Global:
		return access.Path{Var: root.Var, Steps: steps}, true
	}
	return access.Path{}, false
}

// Around returns the function whose own code the node is.
func (p *Package) Around(c inspector.Cursor) *ir.Func { return p.Lower(p.Enclosing(c.Parent())) }

// Call returns the instruction of a call expression, or nil if that cannot be reached.
func (p *Package) Call(c inspector.Cursor) *ir.Call {
	expr, _ := c.Node().(*ast.CallExpr)
	return p.Around(c).CallAt(expr)
}

// Entry returns what the library table knows of a call, which may be a conversion.
func (p *Package) Entry(expr *ast.CallExpr) *kube.Entry {
	if call := p.CallAt(expr); call != nil {
		return kube.Lookup(call.Callee)
	}
	return kube.Lookup(nil)
}

// In reports whether an instruction comes from one of the nodes.
func In(instr ir.Instr, nodes ...inspector.Cursor) bool {
	return slices.ContainsFunc(nodes, func(c inspector.Cursor) bool { return encloses(c.Node(), instr.Syntax()) })
}

func encloses(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

func isDeferred(instr ir.Instr) bool {
	call, ok := instr.(*ir.Call)
	return ok && call.Mode == ir.Deferred
}

// reader returns a reader of f. To it, a literal of f's own that runs unknown
// code stores only to those of the captured variables that it gives away.
func (p *Package) reader(f *ir.Func, m *memory) reader {
	return reader{f, m, func(t callgraph.Target, operands []ir.Value) (Summary, bool) {
		s, ok := p.summaries.Of(f, t, operands)
		if s.Known || t.Func == nil || t.Func.Parent != f.Source || t.Func.Cycle != 0 {
			return s, ok
		}
		literal := p.reader(p.Lower(t.Func), m)
		s = Summary{Known: true, Classes: Unknown, Returns: []int{-1}}
		for instr := range literal.f.Instrs() {
			s.add(literal, instr)
		}
		return s, true
	}}
}

// memoryOf returns what the variables of f's declaration may point into.
func (p *Package) memoryOf(f *callgraph.Func) *memory {
	p.mu.Lock()
	defer p.mu.Unlock()
	f = f.Outermost()
	if p.memories[f] == nil {
		p.memories[f] = newMemory()
		for g := range withLiterals(f) {
			p.reader(p.Lower(g), p.memories[f]).link()
		}
	}
	return p.memories[f]
}

func withLiterals(f *callgraph.Func) iter.Seq[*callgraph.Func] {
	return func(yield func(*callgraph.Func) bool) {
		for todo := []*callgraph.Func{f}; len(todo) > 0 && yield(todo[0]); {
			todo = append(todo[1:], todo[0].Literals...)
		}
	}
}
