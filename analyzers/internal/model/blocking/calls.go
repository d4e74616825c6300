package blocking

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A scan is one pass over the calls of a function.
type scan struct {
	*Result
	in    *callgraph.Func
	sites []Site
	uses  []paramUse
	// needed and entered are the makings of [Result.Needs].
	needed  []Need
	entered []callee
	// hits is filled on demand; see isFallback.
	hits map[*callgraph.Call]bool
}

type callee struct {
	*callgraph.Func
	chain []string
}

func (r *Result) scan(f *callgraph.Func) *scan {
	s := &scan{Result: r, in: f, sites: slices.Clone(r.statements[f].channels)}
	for _, loop := range r.statements[f].iterators {
		if cause := s.value(r.pkg.Resolve(loop.Node().(ast.Expr)), nil); cause.Work != 0 {
			s.sites = append(s.sites, Site{Cursor: loop, Cause: cause})
		}
	}
	last := s.lastJoin()
	for _, call := range f.Calls {
		joins := call.Expr.Pos() < last
		if call.Go && !joins {
			continue
		}
		if cause := s.call(call, joins); cause.Work != 0 && !s.isFallback(call) && !s.isSwitchedOff(call) {
			s.sites = append(s.sites, Site{call.Cursor, call, cause})
		}
	}
	return s
}

// lastJoin returns where the function last waits for goroutines. The work of
// those that it starts before counts as its own.
func (s *scan) lastJoin() token.Pos {
	last := s.statements[s.in].awaits
	for _, call := range s.in.Calls {
		if call.Callee == nil || call.Callee.Name() != "Wait" || call.Go || !s.onGroup(call) {
			continue
		}
		if call.Defer {
			return s.in.Body.End()
		}
		last = max(last, call.Expr.Pos())
	}
	return last
}

func (s *scan) onGroup(call *callgraph.Call) bool {
	return call.Receiver() != nil && kube.IsGroup(s.pkg.Info.TypeOf(call.Receiver()))
}

func (s *scan) call(call *callgraph.Call, joins bool) Cause {
	if _, builtin := call.Callee.(*types.Builtin); builtin {
		return Cause{}
	}
	if work := s.tableWork(call.Callee); work != 0 {
		operands := call.Expr.Args
		if call.Receiver() != nil {
			operands = append([]ast.Expr{call.Receiver()}, operands...)
		}
		if work != kube.Configured && !kube.Lookup(call.Callee).WorkIf.Holds(s.pkg.Info, operands) {
			return Cause{}
		}
		return s.direct(work, call.Callee)
	}
	if op := kube.Lookup(call.Callee).Request; op.Client == kube.Runtime {
		return s.runtimeRead(call, op)
	}
	if fn, ok := call.Callee.(*types.Func); ok && (kube.Lookup(fn).CallsInline() || joins && s.onGroup(call)) {
		var worst Cause
		for _, arg := range call.Expr.Args {
			if gotype.IsFunc(s.pkg.Info.TypeOf(arg)) {
				worst = worse(worst, s.value(s.pkg.Resolve(arg), nil))
			}
		}
		return worst
	}
	cause := s.resolved(call)
	switch fn, declared := call.Callee.(*types.Func); {
	case cause.Work.Blocks():
	case !declared:
		return worse(cause, s.tabled(call.Expr.Fun))
	case isAbstract(fn) && s.pkg.Owns(fn.Pkg()):
		return worse(cause, s.dispatch(call))
	}
	return cause
}

// resolved returns the work of a call by its targets.
func (s *scan) resolved(call *callgraph.Call) Cause {
	if len(call.List) == 0 && call.Param == nil && call.Callee != nil {
		return s.direct(kube.RemoteWork(call.Callee), call.Callee)
	}
	if call.Param != nil || !call.Complete || len(call.List) != 1 {
		return s.value(call.Targets, nil)
	}
	target := call.List[0]
	name := s.nameOf(target)
	if target.Obj == nil && call.Callee != nil {
		name = call.Callee.Name()
	}
	return s.target(target, call.Operands(target), []string{name})
}

// value returns the work of calling a func value with unknown arguments. If it
// is a parameter, that is for the callers to say.
func (s *scan) value(targets callgraph.Targets, chain []string) Cause {
	if s.depends(targets.Param, Use{}, chain) {
		return Cause{}
	}
	if targets.Complete && len(targets.List) == 1 {
		return s.target(targets.List[0], nil, join(chain, []string{s.nameOf(targets.List[0])}))
	}
	return s.agreed(targets, chain)
}

// target returns the work of calling t, which is the last of chain.
func (s *scan) target(t callgraph.Target, operands []ast.Expr, chain []string) Cause {
	e, read := s.effectOf(t)
	worst := e.Cause.through(chain...)
	if s.spares(e.Unless, operands) {
		worst = Cause{}
	}
	if !read {
		return worst
	}
	if t.Func != nil {
		s.entered = append(s.entered, callee{t.Func, chain})
	}
	for _, u := range e.Uses {
		via := join(chain, u.Chain)
		switch {
		case u.Up > 0:
			owner := t.Func
			for range u.Up {
				owner = owner.Parent
			}
			s.depends(owner.Operands[u.Operand], u.Use, via)
		case u.Operand >= len(operands) || operands[u.Operand] == nil:
		case u.Use != Use{}:
			worst = worse(worst, s.use(s.tracer.value(operands[u.Operand]), u.Use, via))
		default:
			worst = worse(worst, s.value(s.pkg.Resolve(operands[u.Operand]), via))
		}
	}
	return worst
}

// depends records a use of param, if that belongs to the scanned function or one around it.
func (s *scan) depends(param *types.Var, use Use, chain []string) bool {
	for up, f := 0, s.in; f != nil && param != nil; up, f = up+1, f.Parent {
		if i := slices.Index(f.Operands, param); i >= 0 {
			s.uses = append(s.uses, paramUse{Up: up, Operand: i, Use: use, Chain: chain})
			return true
		}
	}
	return false
}

// agreed returns the work that all targets do: one that is quick excuses the rest.
func (r *Result) agreed(targets callgraph.Targets, chain []string) Cause {
	if !targets.Complete || len(targets.List) == 0 {
		return Cause{}
	}
	least, settled := r.settled[&targets.List[0]]
	if settled {
		return least.through(chain...)
	}
	for i, t := range targets.List {
		e, _ := r.effectOf(t)
		if e.Cause.Work == 0 {
			return Cause{}
		}
		if i == 0 || least.outranks(e.Cause) {
			least = e.Cause.through(r.nameOf(t))
		}
	}
	if least.Work.Blocks() {
		r.settled[&targets.List[0]] = least
	}
	return least.through(chain...)
}

// effectOf returns the effect of t by the tables or, where its code is read, by its summary.
func (r *Result) effectOf(t callgraph.Target) (e effect, read bool) {
	if work := r.tableWork(t.Obj); work != 0 {
		if work != kube.Configured && !kube.Lookup(t.Obj).WorkIf.Presumed() {
			return effect{}, false
		}
		return effect{Cause: Cause{Work: r.counted(work)}}, false
	}
	if e, read = r.table.Of(t); !read && t.Obj != nil {
		e.Cause.Work = kube.RemoteWork(t.Obj)
	}
	return e, read
}

// nameOf is empty for a literal, and for what another package has wired: its chain says more.
func (r *Result) nameOf(t callgraph.Target) string {
	if t.Obj == nil {
		return ""
	}
	if e, read := r.table.Of(t); read && e.Cause.Work != 0 && t.Func == nil && r.tableWork(t.Obj) == 0 && isAbstract(t.Obj) {
		return ""
	}
	return Name(t.Obj, r.pkg.Types)
}

func isAbstract(obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	return !ok || fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type())
}

// Name returns how a message about the package from calls a function, a method or a variable.
func Name(obj types.Object, from *types.Package) string {
	if obj.Pkg() != nil && obj.Pkg() != from && obj.Parent() == obj.Pkg().Scope() {
		return obj.Pkg().Name() + "." + obj.Name()
	}
	return callgraph.NameOf(obj)
}

func (r *Result) direct(work kube.Work, callee types.Object) Cause {
	if r.counted(work) == 0 {
		return Cause{}
	}
	return Cause{work, []string{Name(callee, r.pkg.Types)}}
}

func (r *Result) counted(work kube.Work) kube.Work {
	if work.Blocks() || r.pkg.Settings.Strict {
		return work
	}
	return 0
}

// tableWork returns the work of any call of callee, by the settings and the library tables.
func (r *Result) tableWork(callee types.Object) kube.Work {
	if callee == nil {
		return 0
	}
	work, ok := r.known[callee]
	if !ok {
		work = kube.Lookup(callee).Work
		if fn, ok := callee.(*types.Func); ok {
			switch named := r.pkg.Settings; {
			case isNamedIn(named.BlockingCalls, fn):
				work = kube.Configured
			case isNamedIn(named.RetryWrappers, fn):
				work = kube.Retrying
			}
		}
		r.known[callee] = work
	}
	return work
}

func isNamedIn(names []string, fn *types.Func) bool {
	return len(names) > 0 && slices.Contains(names, fn.Origin().FullName())
}

func worse(a, b Cause) Cause {
	if b.outranks(a) {
		return b
	}
	return a
}
