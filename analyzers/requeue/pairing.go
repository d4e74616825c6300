package requeue

import (
	"go/ast"
	"go/constant"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// A pairing finds the returns of one function that pair a requeue with an error.
type pairing struct {
	*returns
	*summary.Context[outcome]
}

// A value is what is known of a Result or an error on all paths.
type value struct {
	// requeues is the field that a Result has set.
	requeues string
	// failed says that an error is not nil, and succeeded that it is.
	failed, succeeded bool
	// from is the call that returned it, as long as nothing has told that call's
	// Result and error apart. An error may have been wrapped since.
	from *ir.Call
}

type values = dataflow.Map[value]

func (p pairing) addTo(s *outcome) {
	solution := dataflow.Problem[values]{
		Instr: p.instr,
		Edge:  p.edge,
		Join: func(old, next values) (values, bool) {
			return old.Join(next, func(_ int, a, b value) value { return a.join(b) })
		},
	}.Solve(p.Func, p.Budget)
	var requeues []string
	for instr, known := range solution.All() {
		ret, ok := instr.(*ir.Return)
		if !ok {
			continue
		}
		result, err := p.eval(known, ret.Results[resultIndex(p.Func.Source)]), p.eval(known, ret.Results[len(ret.Results)-1])
		switch {
		case len(ret.Results) == 1:
			requeues = append(requeues, result.requeues)
		case result.requeues != "" && err.failed:
			s.add(ignored{result.requeues, p.step(ret)})
		case result.from != nil && result.from == err.from && !err.succeeded:
			for _, inner := range p.outcomeOf(result.from).Ignored {
				s.add(ignored{inner.Field, p.step(result.from).Then(inner.Chain)})
			}
		}
	}
	if requeues = slices.Compact(requeues); len(requeues) == 1 && s.Requeues == "" {
		s.Requeues = requeues[0]
	}
}

func (s *outcome) add(r ignored) {
	if !slices.ContainsFunc(s.Ignored, func(old ignored) bool { return old.Chain[len(old.Chain)-1] == r.Chain[len(r.Chain)-1] }) {
		s.Ignored = append(slices.Clip(s.Ignored), r)
	}
}

func (v value) join(w value) value {
	if v.requeues != w.requeues {
		v.requeues = ""
	}
	if v.from != w.from {
		v.from = nil
	}
	v.failed, v.succeeded = v.failed && w.failed, v.succeeded && w.succeeded
	return v
}

// outcomeOf returns the outcome of a call's only target, or the returns of all in a table.
func (p pairing) outcomeOf(call *ir.Call) (all outcome) {
	for _, t := range call.List {
		one, _ := p.Of(t, p.Func.OperandsOf(call, t))
		if call.Complete && len(call.List) == 1 {
			return one
		}
		if call.Complete || call.Each {
			all.Ignored = append(all.Ignored, one.Ignored...)
		}
	}
	return all
}

func (p pairing) instr(known values, instr ir.Instr) values {
	switch instr := instr.(type) {
	case *ir.Assign:
		switch to := instr.To.(type) {
		case *ir.Local:
			return set(known, to, p.eval(known, instr.From))
		case *ir.Field:
			if kube.IsResult(to.X.Type()) {
				return set(known, to.X, value{requeues: p.requeues(to.Field.Name(), p.Func.Constant(instr.From))})
			}
		}
	case *ir.Call:
		return p.call(known, instr)
	}
	return known
}

// set changes what is known of v, if that is a variable which nothing points to.
func set(known values, v ir.Value, to value) values {
	if local, ok := v.(*ir.Local); ok && (!local.Var.Addressed || local.Var.Obj == nil) {
		return known.Set(local.Var.Index, to)
	}
	return known
}

func (p pairing) call(known values, call *ir.Call) values {
	entry := kube.Lookup(call.Callee)
	err := value{failed: entry.NewError}
	if entry.Errors == kube.PassesOn && entry.Reason == "" || entry.Errors == kube.FormatsError {
		for v := range ir.Values(call) {
			if given := p.eval(known, v); kube.IsError(v.Type()) && given != (value{}) {
				err = value{failed: err.failed || given.failed, succeeded: given.succeeded, from: given.from}
			}
		}
	}
	result := value{}
	if slices.ContainsFunc(call.Results, func(v *ir.Var) bool { return kube.IsResult(v.Type) }) {
		result, err.from = value{requeues: p.outcomeOf(call).Requeues, from: call}, call
	}
	for v := range ir.Values(call) {
		if literal, ok := ir.Origin(v).(*ir.FuncValue); ok && literal.Literal != nil {
			known = p.forgetAssigned(known, p.pkg.Lower(literal.Literal))
		}
	}
	for _, v := range call.Results {
		if kube.IsError(v.Type) {
			known = known.Set(v.Index, err)
		} else {
			known = known.Set(v.Index, result)
		}
	}
	return known
}

// forgetAssigned forgets the variables that a literal may change, as a deferred one does with results.
func (pairing) forgetAssigned(known values, literal *ir.Func) values {
	for instr := range literal.Instrs() {
		if assign, ok := instr.(*ir.Assign); ok {
			root, _ := ir.PathOf(assign.To)
			known = set(known, root, value{})
		}
	}
	return known
}

func (p pairing) edge(known values, e ir.Edge) (values, bool) {
	if e.Branch == nil {
		return known, true
	}
	for cond, holds := range ir.Implied(e.Branch.Cond, e.Holds) {
		test, _ := ir.Result(cond)
		switch err := ir.NilTest(cond); {
		case err != nil && kube.IsError(err.Type()):
			known = set(known, err, value{failed: !holds, succeeded: holds, from: p.eval(known, err).from})
		case test != nil && len(test.Args) > 0 && kube.IsError(test.Args[0].Type()):
			// The caller may take just those errors aside that come with a requeue.
			role := kube.Lookup(test.Callee).Errors
			accepted := holds && (role == kube.TestsConflict || role == kube.TestsOther)
			known = set(known, test.Args[0], value{failed: accepted || p.eval(known, test.Args[0]).failed})
		}
	}
	for v := range ir.Parts(e.Branch.Cond) {
		if result := p.eval(known, v); result.from != nil && kube.IsResult(v.Type()) {
			known = set(known, v, value{requeues: result.requeues})
		}
	}
	return known, true
}

func (p pairing) eval(known values, v ir.Value) (result value) {
	switch v := v.(type) {
	case *ir.Local:
		return known.Get(v.Var.Index)
	case *ir.Global:
		if stores := p.pkg.Stores(v.Var); len(stores) == 1 && kube.IsResult(v.Type()) {
			return value{requeues: p.literalRequeues(stores[0].Value)}
		}
		return value{failed: kube.IsError(v.Type())}
	case *ir.Composite:
		if kube.IsResult(v.Type()) {
			return value{requeues: p.literalRequeues(v.Syntax())}
		}
	case *ir.Addr:
		_, isLiteral := v.X.(*ir.Composite)
		return value{failed: isLiteral}
	}
	return value{}
}

// literalRequeues returns the field by which a literal of a Result asks for a requeue, or "".
func (p pairing) literalRequeues(e ast.Expr) (field string) {
	if literal, ok := ast.Unparen(e).(*ast.CompositeLit); ok {
		for _, elt := range literal.Elts {
			if pair, ok := elt.(*ast.KeyValueExpr); ok && field != kube.RequeueAfter {
				field = max(field, p.requeues(pair.Key.(*ast.Ident).Name, p.pkg.Info.Types[pair.Value].Value))
			}
		}
	}
	return field
}

// requeues returns field if setting it asks for a requeue. The constant may be nil.
// Requeue needs the strict setting, since the error has the same effect.
func (p pairing) requeues(field string, c constant.Value) string {
	if field == kube.RequeueAfter && (c == nil || constant.Sign(c) > 0) ||
		field == kube.Requeue && c == constant.MakeBool(true) && p.pkg.Settings.Strict[name] {
		return field
	}
	return ""
}
