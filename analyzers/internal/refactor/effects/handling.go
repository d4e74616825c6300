package effects

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Handling is what code does with an error. Each text names, for a message,
// the first code that does so, and is empty if none does.
type Handling struct {
	// Drops is a function that neither returns the error nor tells of it.
	Drops string
	// Logs is a function that tells of the error, and neither returns it nor requeues.
	Logs string
	// GoesOn is work that follows the error just as it follows success: "the call of `save`".
	GoesOn string
	// Skips is work that follows success, and not the error.
	Skips string
	// Acts is work that only an error leads to, such as a deletion or an exit.
	// Log lines and a requeue do not count.
	Acts string
	// Exits is a function in which the error may lead to a panic or an exit.
	Exits string
	// Tests is a function that asks which error it is, or shows it to code that may.
	// TestsOthers is one that may ask for another kind than a conflict.
	Tests, TestsOthers string
	// Mistakes is a function that gives a conflict a meaning of its own: it takes
	// that for success, acts on it, or repeats its work. A requeue does not count.
	Mistakes string
	// Marks is a function that returns a conflict as an error of its own kind, such as a terminal one.
	Marks string

	returned dataflow.Holding
}

// Returned reports whether the error is passed up or requeued on every path, and nothing else comes of it.
func (h Handling) Returned() bool { return h.Drops+h.Logs+h.GoesOn+h.Acts == "" }

// Doubt returns what a user must check before a new error takes this way, or ""
// if the error is used and leads to nothing but a return, a log line or a requeue.
func (h Handling) Doubt() string {
	switch {
	case h.Drops != "":
		return "check that " + h.Drops + " may drop the new error"
	case h.Acts != "":
		return "check that the new error may lead to " + h.Acts
	case h.GoesOn != "":
		return "check that " + h.GoesOn + " may follow the new error"
	}
	return ""
}

func (h *Handling) add(other Handling) {
	h.Drops, h.Logs, h.GoesOn = cmp.Or(h.Drops, other.Drops), cmp.Or(h.Logs, other.Logs), cmp.Or(h.GoesOn, other.GoesOn)
	h.Acts, h.Tests, h.Exits = cmp.Or(h.Acts, other.Acts), cmp.Or(h.Tests, other.Tests), cmp.Or(h.Exits, other.Exits)
	h.TestsOthers, h.Skips = cmp.Or(h.TestsOthers, other.TestsOthers), cmp.Or(h.Skips, other.Skips)
	h.Mistakes, h.Marks = cmp.Or(h.Mistakes, other.Mistakes), cmp.Or(h.Marks, other.Marks)
}

// flattened returns h for an error of which only the text gets there.
func (h Handling) flattened() Handling {
	h.Tests, h.TestsOthers, h.Mistakes = "", "", ""
	return h
}

// harmless are the classes that may come of any error.
const harmless = Log | Read | Wait | Enqueue | Acquire | Release

// Handling returns what the function around a call does with that call's error.
func (p *Package) Handling(c inspector.Cursor) Handling {
	f, call := p.Around(c), p.Call(c)
	if call == nil {
		return Handling{}
	}
	name := "`" + f.Source.Name + "`"
	if call.Mode != ir.Direct {
		return Handling{Drops: name}
	}
	failed, succeeded := Follow(f, call, Failure, nil), Follow(f, call, Success, nil)
	onlyFailed := p.OfInstrs(f, func(i ir.Instr) bool { return failed.Reaches(i) && !succeeded.Reaches(i) && !isDeferred(i) })
	either := p.OfInstrs(f, func(i ir.Instr) bool {
		return failed.Reaches(i) && succeeded.Reaches(i) && !isDeferred(i) && !uses(failed, i) && !sameLoop(i, call)
	})
	h := Handling{Acts: onlyFailed.Lasting(harmless, f.Source.Cursor), GoesOn: either.Lasting(harmless, f.Source.Cursor)}
	for _, instr := range failed.Instrs {
		if test, isCall := instr.(*ir.Call); tests(failed, instr) {
			if h.Tests = name; !isCall || kube.Lookup(test.Callee).Errors != kube.TestsConflict {
				h.TestsOthers = name
			}
		}
	}
	h.Skips = p.OfInstrs(f, func(i ir.Instr) bool { return succeeded.Reaches(i) && !failed.Reaches(i) && !isDeferred(i) }).Lasting(harmless&^Release, f.Source.Cursor)
	// An error that no test singles out shows whether the function heeds errors at all.
	plain := Follow(f, call, PlainError, nil)
	if h.Tests != "" && p.mistakesConflict(call, plain) {
		h.Mistakes = name
	}
	for _, ret := range failed.Returns {
		h.returned |= failed.Returned(ret)
		if plain.Reaches(ret) && !succeeded.Reaches(ret) && p.Classifies(plain, ret) && Follow(f, call, Conflict, nil).Reaches(ret) {
			h.Marks = name
		}
	}
	// Code that is given the error, whatever that is, decides for itself.
	given := p.OfInstrs(f, func(i ir.Instr) bool { return failed.Reaches(i) && succeeded.Reaches(i) && uses(failed, i) })
	requeued := p.OfInstrs(f, func(i ir.Instr) bool {
		return failed.Reaches(i) && !succeeded.Reaches(i) && !isDeferred(i) && !leavesOutOfQueue(i)
	})
	switch told := onlyFailed.Has(Log|Exit) || Tells(plain); {
	case PassesUp(plain), requeued.Has(Enqueue), given.Has(Enqueue):
	case told:
		h.Logs = name
	default:
		h.Drops = name
	}
	h.Acts = cmp.Or(h.Acts, given.Beyond(harmless))
	if onlyFailed.Has(Exit) || given.Has(Exit) {
		h.Exits = name
	}
	return h
}

// leavesOutOfQueue matches a call of a work queue that adds nothing, such as Forget.
func leavesOutOfQueue(instr ir.Instr) bool {
	call, ok := instr.(*ir.Call)
	return ok && kube.Lookup(call.Callee).Queue != 0 && kube.Lookup(call.Callee).Queue != kube.Enqueues
}

// PassesUp reports whether the function returns, and always with an error.
func PassesUp(t *dataflow.Trace) bool {
	return len(t.Returns) > 0 && !slices.ContainsFunc(t.Returns, func(ret *ir.Return) bool { return !t.Returned(ret).Fails() })
}

// mistakesConflict reports whether the conflict of a call leads to work or to a success that a plain error does not.
func (p *Package) mistakesConflict(call *ir.Call, plain *dataflow.Trace) bool {
	f := plain.Func
	conflict := Follow(f, call, Conflict, nil)
	own := p.OfInstrs(f, func(i ir.Instr) bool { return conflict.Reaches(i) && !plain.Reaches(i) && !isDeferred(i) })
	forgives := slices.ContainsFunc(conflict.Returns, func(ret *ir.Return) bool {
		return !plain.Reaches(ret) && !conflict.Returned(ret).Fails() && !Requeues(ret)
	})
	return own.Lasting(harmless, f.Source.Cursor) != "" || forgives && !own.Has(Enqueue)
}

// Requeues reports whether a return has a reconcile.Result that asks for more.
func Requeues(ret *ir.Return) bool {
	if len(ret.Results) == 0 {
		return false
	}
	result, ok := ir.Origin(ret.Results[0]).(*ir.Composite)
	return ok && kube.IsResult(result.Type()) && len(result.Entries) > 0
}

// sameLoop reports whether an instruction comes up to a call in a loop around
// both, so that after the call it belongs to the next item.
func sameLoop(instr ir.Instr, call *ir.Call) bool {
	return call.Block().Loop != nil && instr.Syntax().End() <= call.Syntax().End()
}

// uses reports whether an instruction is a call that is given the error.
func uses(t *dataflow.Trace, instr ir.Instr) bool {
	call, ok := instr.(*ir.Call)
	return ok && t.Before(instr).Among(call.Operands...)&(dataflow.TheError|dataflow.ItsText) != 0
}

// Tells reports whether the error may be logged.
func Tells(t *dataflow.Trace) bool {
	return slices.ContainsFunc(t.Instrs, func(instr ir.Instr) bool { return tells(t, instr) })
}

// Heeds reports whether anything comes of an error: code does more with it than
// to ask which one it is, or does something that it does not after a success.
func (p *Package) Heeds(failed, succeeded *dataflow.Trace) bool {
	own := p.OfInstrs(failed.Func, func(i ir.Instr) bool { return failed.Reaches(i) && !succeeded.Reaches(i) })
	return own.Lasting(Read|Wait|Release, failed.Func.Source.Cursor) != "" || slices.ContainsFunc(failed.Instrs, func(instr ir.Instr) bool {
		switch instr := instr.(type) {
		case *ir.Call:
			role := kube.Lookup(instr.Callee).Errors
			captures := func(t callgraph.Target) bool {
				return failed.Before(instr).Among(failed.Func.OperandsOf(instr, t)...)&dataflow.TheError != 0
			}
			return (uses(failed, instr) || slices.ContainsFunc(instr.List, captures)) && role != kube.TestsConflict && role != kube.TestsOther
		case *ir.Return:
			return len(instr.Results) > 0 && returnsVerdict(failed, succeeded, instr)
		}
		return false
	})
}

// returnsVerdict reports whether a return has false, where a success has true.
func returnsVerdict(failed, succeeded *dataflow.Trace, ret *ir.Return) bool {
	last := len(ret.Results) - 1
	return gotype.Is(ret.Results[last].Type(), types.IsBoolean) && failed.Before(ret).Of(ret.Results[last]) == dataflow.Zero &&
		slices.ContainsFunc(succeeded.Returns, func(other *ir.Return) bool { return succeeded.Before(other).Of(other.Results[last]) == dataflow.Set })
}

// tells reports whether an instruction logs the error.
func tells(t *dataflow.Trace, instr ir.Instr) bool {
	call, ok := instr.(*ir.Call)
	if !ok || !uses(t, instr) {
		return false
	}
	classes, _ := classesOf(t.Func.Pkg.Package, call.Callee)
	return classes&(Log|Exit) != 0
}

// tests reports whether an instruction may ask which error it is.
func tests(t *dataflow.Trace, instr ir.Instr) bool {
	h := t.Before(instr)
	for v := range ir.Values(instr) {
		op, ok := v.(*ir.Op)
		if ok && (op.Kind == ir.Is || op.Kind == ir.Assert || op.Kind == ir.Equal && ir.NilTest(op) == nil) && h.Among(op.Args...)&dataflow.TheError != 0 {
			return true
		}
	}
	switch instr := instr.(type) {
	case *ir.Assign:
		to, local := instr.To.(*ir.Local)
		if _, gathered := instr.From.(*ir.Composite); gathered && local && to.Var.Obj != nil {
			return h.Among(slices.Collect(ir.Parts(instr.From))...)&dataflow.TheError != 0
		}
		return h.Of(instr.From)&dataflow.TheError != 0 && (!local || slices.Contains(t.Func.Operands[len(t.Func.Source.Operands):], to.Var))
	case *ir.Send:
		return h.Of(instr.Value)&dataflow.TheError != 0
	case *ir.Call:
		if h.Among(instr.Operands...)&dataflow.TheError == 0 {
			return false
		}
		entry := kube.Lookup(instr.Callee)
		_, described := classesOf(t.Func.Pkg.Package, instr.Callee)
		passes := entry.Errors == 0 || entry.NewError || entry.Errors == kube.Aggregates || entry.Errors == kube.PassesOn && entry.Reason == ""
		return !described || !passes
	}
	return false
}

// callsPerCaller bounds the calls that are followed in one function, as each costs
// a walk through all of it. The error of any other is taken to be tested and dropped.
const callsPerCaller = 32

// Callers returns what the code in sight does with an error that f returns: its
// callers in the package, and theirs for as long as they pass the error up.
// Tests count only for a function of a test.
func (p *Package) Callers(f *callgraph.Func) Handling {
	var all Handling
	type visit struct {
		f       *callgraph.Func
		visible bool // a test can still see the error
	}
	seen, asked := map[visit]bool{{f, true}: true}, map[*callgraph.Func]int{}
	for todo := []visit{{f, true}}; len(todo) > 0; todo = todo[1:] {
		all.Acts = cmp.Or(all.Acts, p.Deferred(todo[0].f))
		if name := "`" + todo[0].f.Name + "`"; todo[0].visible && defersTest(todo[0].f) {
			all.add(Handling{Tests: name, TestsOthers: name})
		}
		for _, call := range p.runBy().Of(todo[0].f) {
			if call.In.Test && !f.Test || call.In == todo[0].f {
				continue
			}
			if asked[call.In]++; asked[call.In] > callsPerCaller {
				name := "`" + call.In.Name + "`"
				all.add(Handling{Drops: name, Tests: name, TestsOthers: name})
				continue
			}
			h := p.handlingOnce(call)
			if retrier := kube.Lookup(call.Callee).Retry.Kind; retrier == kube.OnConflict || retrier == kube.OnError {
				h.Mistakes = "`" + call.In.Name + "`"
			}
			if !todo[0].visible {
				h = h.flattened()
			}
			all.add(h)
			if next := (visit{call.In, todo[0].visible && h.returned&dataflow.TheError != 0}); h.returned != dataflow.Zero && h.returned != 0 && !seen[next] {
				seen[next], todo = true, append(todo, next)
			}
		}
	}
	return all
}

// Deferred names what a deferred call of f does that may depend on how f ends. It does
// if it gets the address of an error or a flag, or uses a variable that changes, other than to log or wrap it.
//
//	defer func() {
//		if err != nil {     or !done
//			c.rollBack()
func (p *Package) Deferred(f *callgraph.Func) string {
	for instr := range p.Lower(f).Instrs() {
		deferred, ok := instr.(*ir.Defer)
		if !ok {
			continue
		}
		var e Effect
		if literal := deferred.Call.Site.Only(); slices.ContainsFunc(deferred.Call.Args, pointsToOutcome) {
			e = p.OfInstrs(p.Lower(f), func(i ir.Instr) bool { return i == instr })
		} else if literal != nil && literal.Parent == f && asksHowItEnded(p.Lower(literal)) {
			e = p.OfInstrs(p.Lower(literal), func(ir.Instr) bool { return true })
		}
		if what := e.Lasting(harmless, f.Cursor); what != "" {
			return what
		}
	}
	return ""
}

func asksHowItEnded(literal *ir.Func) bool {
	for instr := range literal.Instrs() {
		values := ir.Values(instr)
		switch instr := instr.(type) {
		case *ir.Assign:
			values = ir.Parts(instr.From)
		case *ir.Call:
			if entry := kube.Lookup(instr.Callee); entry.Reports() || entry.NewError || entry.Errors == kube.Aggregates {
				continue
			}
		}
		if slices.ContainsFunc(slices.Collect(values), tellsHowItEnded) {
			return true
		}
	}
	return false
}

func pointsToOutcome(arg ir.Value) bool {
	_, address := ir.Origin(arg).(*ir.Addr)
	t := gotype.Deref(arg.Type())
	return address && (kube.IsError(t) || gotype.Is(t, types.IsBoolean))
}

// defersTest reports whether a deferred literal of f asks which error it has.
func defersTest(f *callgraph.Func) bool {
	asks := func(call *callgraph.Call) bool {
		entry := kube.Lookup(call.Callee)
		return entry.Errors == kube.TestsOther || entry.Reason != ""
	}
	return slices.ContainsFunc(f.Calls, func(call *callgraph.Call) bool {
		return call.Defer && call.Only() != nil && call.Only().Parent == f && slices.ContainsFunc(call.Only().Calls, asks)
	})
}

func tellsHowItEnded(v ir.Value) bool {
	use, ok := v.(*ir.Local)
	return ok && use.Var.Captured && !use.Var.Fixed()
}

// Onward is [Package.Handling] together with [Package.Callers], if the error is returned.
func (p *Package) Onward(c inspector.Cursor) Handling {
	h := p.Handling(c)
	if h.returned&^dataflow.Zero != 0 {
		callers := p.Callers(p.Around(c).Source)
		if h.returned&dataflow.TheError == 0 {
			callers = callers.flattened()
		}
		h.add(callers)
	}
	return h
}

func (p *Package) handlingOnce(call *callgraph.Call) Handling {
	h, ok := p.handlings.Load(call)
	if !ok {
		h, _ = p.handlings.LoadOrStore(call, p.Handling(call.Cursor))
	}
	return h.(Handling)
}

// Runners returns the calls whose error may be that of f, tests' included.
func (p *Package) Runners(f *callgraph.Func) []*callgraph.Call { return p.runBy().Of(f) }

// findRunners returns, for each function, the calls whose error may be that
// function's: its own, and those of the library functions that it is given to.
func (p *Package) findRunners() *callgraph.CallerIndex {
	runners := new(callgraph.CallerIndex)
	for _, f := range p.Funcs {
		for _, call := range f.Calls {
			runners.Add(call, call.List)
			if !p.Reads(call.Callee) && kube.IsError(p.Info.TypeOf(call.Expr)) {
				for _, arg := range call.Expr.Args {
					if _, literal := arg.(*ast.FuncLit); literal || kube.Lookup(call.Callee).Retries() {
						runners.Add(call, p.Resolve(arg).List)
					}
				}
			}
		}
	}
	return runners
}
