package retry

import (
	goconstant "go/constant"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A protocol is how a retry helper, or a function that wraps one, repeats a func.
type protocol struct {
	// Kind is 0 for a wrapper, which tries again after the errors in Again.
	Kind  kube.RetryKind
	Again errs
	// Guessed says that only a name tells of a retry, and not which errors it retries.
	Guessed bool
	// Limited says that something can end it, and RunsOut that this is a number of attempts or a timeout.
	Limited, RunsOut bool
	// Until is the caller's context, channel or timeout, if only that can end it.
	Until cell
}

// retrierOf recognises the libraries' retry helpers, and the wrappers that the settings name.
func (p *program) retrierOf(call *ir.Call) (r kube.Retrier, guessed bool) {
	fn, _ := call.Callee.(*types.Func)
	switch known := kube.Lookup(call.Callee); {
	case known.Retries():
		return known.Retry, false
	case p.isNamedWrapper(call.Callee):
		// It retries its last func on a conflict, or polls it.
		for i, arg := range slices.Backward(call.Args) {
			if sig, ok := gotype.Core(arg.Type()).(*types.Signature); ok {
				r = kube.Retrier{Kind: kube.OnConflict, Func: i, Bounded: true}
				if results := sig.Results(); results.Len() == 2 && gotype.Is(results.At(0).Type(), types.IsBoolean) {
					r.Kind = kube.Poll
				}
				return r, false
			}
		}
	case fn != nil && fn.Pkg() != nil && !p.pkg.Owns(fn.Pkg()) && !kube.IsLibrary(fn.Pkg()):
		if r, ok := kube.RetrierByName(fn); ok {
			return r, true
		}
	}
	return kube.Retrier{}, false
}

func (p *program) isNamedWrapper(callee types.Object) bool {
	fn, ok := callee.(*types.Func)
	wrappers := p.pkg.Settings.RetryWrappers
	return ok && len(wrappers) > 0 && slices.Contains(wrappers, fn.Origin().FullName())
}

// protocol returns how a call of a library's helper repeats its func.
func (x *step) protocol(r kube.Retrier, args []ir.Value) protocol {
	p := protocol{Kind: r.Kind}
	bounded := r.Bounded && !slices.ContainsFunc(args, x.liftsLimit)
	p.Limited, p.RunsOut = bounded, bounded
	for i, arg := range args {
		x.addLimit(&p, arg, slices.Contains(r.Limits, i))
	}
	return p
}

// addLimit notes how an argument ends a retry. One that is no option does so only if it is listed.
func (x *step) addLimit(p *protocol, arg ir.Value, listed bool) {
	maker, _ := ir.Result(arg)
	switch policyOf(maker) {
	case kube.HasNoLimit, kube.LiftsLimit:
		return
	case kube.PassesLimits:
		for _, inner := range spread(maker.Args) {
			x.addLimit(p, inner, !gotype.Is(inner.Type(), types.IsNumeric))
		}
		return
	case kube.AddsLimit, kube.AddsLimitUnlessZero, kube.ReplacesLimit:
		if !x.liftsLimit(arg) && (policyOf(maker) == kube.AddsLimit || !x.isZero(maker.Args[0])) {
			p.Limited, p.RunsOut = true, true
		}
		return
	}
	v := x.eval(arg)
	if !listed || v.Kind == null || v.is(endless) {
		return
	}
	p.Limited = p.Limited || v.until == 0 || !mayEqual(p.Until, v.until)
	p.Until = v.until
	p.RunsOut = p.RunsOut || v.is(deadline) || kube.IsDuration(arg.Type())
}

// liftsLimit reports whether an option, or one that a backoff is made with, takes a helper's own limit away.
func (x *step) liftsLimit(arg ir.Value) bool {
	maker, _ := ir.Result(arg)
	switch policyOf(maker) {
	case kube.LiftsLimit:
		return true
	case kube.ReplacesLimit:
		return x.isZero(maker.Args[0])
	case kube.AddsLimit:
		return len(maker.Args) == 1 && slices.ContainsFunc(spread(maker.Args), x.liftsLimit)
	}
	return false
}

func (x *step) isZero(v ir.Value) bool {
	c := x.frame.fn.Constant(v)
	return c != nil && c.Kind() == goconstant.Int && goconstant.Sign(c) == 0
}

func policyOf(call *ir.Call) kube.Policy {
	if call == nil {
		return 0
	}
	return kube.Lookup(call.Callee).Policy
}

// predicates returns the funcs that decide on which errors a helper tries again.
func predicates(r kube.Retrier, args []ir.Value) []ir.Value {
	var found []ir.Value
	for i, arg := range args {
		if maker, _ := ir.Result(arg); policyOf(maker) == kube.SetsPredicate {
			found = append(found, maker.Args[0])
		} else if r.Kind == kube.OnError && i != r.Func && gotype.IsFunc(arg.Type()) {
			found = append(found, arg)
		}
	}
	return found
}

// expectsSuccess reports whether the chain of calls that starts with an assertion ends in a matcher of success.
//
//	Eventually(attempt).WithTimeout(time.Minute).Should(Succeed())
func expectsSuccess(assertion *ir.Call) bool {
	instrs := assertion.Block().Instrs
	for _, instr := range instrs[slices.Index(instrs, ir.Instr(assertion))+1:] {
		call, ok := instr.(*ir.Call)
		if !ok || len(call.Operands) == 0 {
			continue
		}
		if on, _ := ir.Result(call.Operands[0]); on != assertion {
			continue
		}
		if verb := policyOf(call); verb == kube.Expects || verb == kube.ExpectsNot {
			matcher, _ := ir.Result(call.Args[0])
			return verb == kube.Expects && policyOf(matcher) == kube.MatchesSuccess || verb == kube.ExpectsNot && policyOf(matcher) == kube.MatchesFailure
		}
		assertion = call
	}
	return false
}
