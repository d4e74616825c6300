package taint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/guard"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// Stops returns what decides whether a call that never returns is made.
//
// That is its nearest guard alone: a test of the program's own state is an
// invariant, even in a branch that cluster data has chosen. But a failed request
// that the call reports counts too, as a [Probe] if it takes more than one:
//
//	if err != nil {
//		if tries > 5 {
//			panic(err)
func (t *Trace) Stops(call *ir.Call) *Value {
	s, g := t.before[call], t.Guard(call)
	value := t.decides(s, call)
	if g != nil && g.Encloses(call) && g.Outer != nil && g.Outer.Encloses(call) {
		for _, arg := range call.Args {
			value = value.Join(t.eval(s, arg).flat().Only(Failure | Probe))
		}
		if limit, ok := g.Edges[0].Branch.Cond.(*ir.Op); ok && limit.Kind == ir.Less {
			value = value.replace(Failure, Probe)
		}
	}
	// Whoever tests the object in a tombstone and then stops is asserting the informer's type.
	return value.Without(Emptied)
}

// Guard returns the nearest test on the way to an instruction, or nil.
func (t *Trace) Guard(instr ir.Instr) *guard.Guard {
	if t.guards == nil {
		t.guards = guard.Of(t.f)
	}
	return t.guards[instr.Block().Index]
}

// decides returns what decides the guard of an instruction that has the state s.
func (t *Trace) decides(s state, instr ir.Instr) (value *Value) {
	nearest := t.Guard(instr)
	if nearest == nil || !nearest.Encloses(instr) && !follows(instr, nearest) {
		return nil
	}
	var failures *Value
	for g := range nearest.Outwards() {
		inCondition := g == nearest || sameCondition(g, nearest)
		for _, e := range g.Edges {
			// One test of consistency makes the others say only when to check, as in 0 <= i && i < len(list).
			if (inCondition || g.Encloses(instr)) && t.checksConsistency(e, inCondition) {
				return failures
			}
			if inCondition {
				v, onError := t.test(s, e)
				if value = value.Join(v); onError {
					failures = failures.Join(v)
				}
			}
		}
		if !inCondition {
			break
		}
	}
	if t.exhausts(nearest) {
		return nil
	}
	return value.Join(t.forgotten(nearest))
}

// follows reports whether an instruction comes right after the statement of its guard, with no work in between.
func follows(instr ir.Instr, g *guard.Guard) bool {
	instrs := g.Block.Instrs
	i := slices.Index(instrs, instr)
	return i >= 0 && !slices.ContainsFunc(instrs[:i], func(earlier ir.Instr) bool {
		assign, ok := earlier.(*ir.Assign)
		if ok {
			_, local := assign.To.(*ir.Local)
			return !local
		}
		return false
	})
}

func sameCondition(g, inner *guard.Guard) bool {
	stmt := g.Edges[0].Branch.Stmt
	return stmt != nil && stmt == inner.Edges[0].Branch.Stmt
}

// checksConsistency reports whether e compares two things that have different sources.
// If it is not part of the condition at hand, only their being unequal counts.
func (t *Trace) checksConsistency(e ir.Edge, inCondition bool) bool {
	op, ok := e.Branch.Cond.(*ir.Op)
	return ok && (op.Kind == ir.Equal && (inCondition || !e.Holds) || op.Kind == ir.Less && inCondition) &&
		!kube.IsError(op.Args[0].Type()) && unrelated(op.Args[0], op.Args[1])
}

// test returns what decides that an edge is taken, and whether it tests an error.
// Errors and types are taken as they are in s, since later tests may have ruled some out.
func (t *Trace) test(s state, e ir.Edge) (value *Value, onError bool) {
	before := t.before[e.Branch]
	cond, holds := definition(before, e.Branch.Cond), e.Holds
	if not, ok := cond.(*ir.Op); ok && not.Kind == ir.Not {
		cond, holds = not.Args[0], !holds
	}
	operands := []ir.Value{ir.NilTest(cond)}
	if call, _ := ir.Result(cond); call != nil {
		operands = call.Args
	}
	op, _ := cond.(*ir.Op)
	if op != nil && op.Kind == ir.Equal {
		operands = op.Args[:1]
	}
	for _, x := range operands {
		if x != nil && kube.IsError(x.Type()) {
			return t.eval(s, x).Only(all &^ Transport), true
		}
	}
	switch {
	case op != nil && op.Kind == ir.Is:
		return t.eval(s, op), false
	case op != nil && op.Kind == ir.Has && holds:
		return nil, false
	case op != nil && op.Kind == ir.Equal && kube.IsEventType(op.Args[0].Type()):
		return t.eval(s, op.Args[0]).Only(Event), false
	}
	return t.eval(before, e.Branch.Cond).Only(all &^ empty), false
}

// compare returns what decides a comparison. Data decides one with a constant
// or with another part of itself.
func (t *Trace) compare(s state, x, y ir.Value) *Value {
	switch {
	case kube.IsError(x.Type()):
		return t.eval(s, x).Only(all &^ Transport)
	case ir.IsNil(y) && !t.optional(s, x):
		return t.eval(s, x).Only(Emptied)
	case unrelated(x, y):
		return nil
	}
	return t.tested(t.eval(s, x)).Join(t.tested(t.eval(s, y)))
}

// tested returns what decides a plain test of v. To test an unexported field of
// an operand, or a variable of the package, is to check the program's own state.
func (r *Result) tested(v *Value) *Value {
	return v.rewrite(func(f Flow) Flow {
		if _, last := f.Path.Last(); f.From < Cluster || f.copies() && last.Name() != "" && !token.IsExported(last.Name()) {
			return Flow{}
		}
		return f
	}).Only(r.compared() | Errors)
}

// compared returns the kinds that can decide a comparison. A name is never empty,
// the program knows which states it has written, and a test of a built-in field
// most often repeats what the server guarantees.
func (r *Result) compared() Kind {
	if r.pkg.Settings.Strict["datapanic"] {
		return Text | identifier | Validated
	}
	return Text | identifier
}

func unrelated(x, y ir.Value) bool {
	_, xFixed := ir.Origin(x).(*ir.Const)
	_, yFixed := ir.Origin(y).(*ir.Const)
	return !xFixed && !yFixed && (firstVar(x) == nil || firstVar(x) != firstVar(y))
}

func firstVar(v ir.Value) *ir.Var {
	for part := range ir.Parts(v) {
		if use, ok := part.(*ir.Local); ok {
			return use.Var
		}
	}
	return nil
}

// optional reports whether data decides whether x is nil, and not the caller
// or a lookup in the program's own state.
func (t *Trace) optional(s state, x ir.Value) bool {
	def := definition(s, x)
	if call, _ := ir.Result(def); call != nil {
		e := t.Library(call)
		return e != nil && !e.IsRequest() && t.typeInfoOf(x.Type()).given == 0
	}
	_, field := def.(*ir.Field)
	return field && t.typeInfoOf(x.Type()).given == 0
}

// presence returns what decides whether a map has a key.
func (t *Trace) presence(s state, m, key ir.Value) *Value {
	switch elem := gotype.Elem(m.Type()); {
	case elem == nil:
	case gotype.IsFunc(elem) || t.isTable(m):
		return t.tested(t.eval(s, key))
	case IsText(elem) || types.IsInterface(elem) && t.typeInfoOf(elem).given == 0 || kube.IsParsed(elem):
		return t.tested(t.eval(s, m))
	}
	return nil
}

// isTable reports whether m is a map that is filled once, by a literal.
func (t *Trace) isTable(m ir.Value) bool {
	if _, isMap := gotype.Core(m.Type()).(*types.Map); !isMap {
		return false
	}
	if global, ok := m.(*ir.Global); ok && len(t.pkg.Stores(global.Var)) == 1 {
		literal, ok := t.pkg.Stores(global.Var)[0].Value.(*ast.CompositeLit)
		return ok && len(literal.Elts) > 0
	}
	literal, ok := ir.Origin(m).(*ir.Composite)
	return ok && len(literal.Entries) > 0
}

// unmatched returns a value, and the constants and types that it has failed to
// match in a row on the way to g, as in the default of a switch.
func unmatched(g *guard.Guard) (tag ir.Value, constants []string, typs []types.Type) {
	for g := range g.Outwards() {
		op, ok := g.Edges[0].Branch.Cond.(*ir.Op)
		if !ok || len(g.Edges) > 1 || g.Edges[0].Holds || op.Kind != ir.Equal && op.Kind != ir.Is || tag != nil && !sameText(tag, op.Args[0]) {
			break
		}
		if tag = op.Args[0]; op.Kind == ir.Is {
			typs = append(typs, op.Tested)
		} else if text, ok := constantText(op.Args[1]); ok {
			constants = append(constants, text)
		}
	}
	return tag, constants, typs
}

func sameText(x, y ir.Value) bool {
	return x == y || x.Syntax() != nil && y.Syntax() != nil && types.ExprString(x.Syntax()) == types.ExprString(y.Syntax())
}

// exhausts reports whether the tests up to g cover all that the API server admits.
func (t *Trace) exhausts(g *guard.Guard) bool {
	const jsonTypes = 5 // map, list, string, number and boolean
	tag, constants, typs := unmatched(g)
	if tag == nil || kube.IsEventType(tag.Type()) {
		return false
	}
	values := t.enumOf(tag)
	return len(slices.DeleteFunc(typs, func(t types.Type) bool { return !IsJSON(t) })) >= jsonTypes ||
		len(values) > 0 && !slices.ContainsFunc(values, func(v string) bool { return v != "" && !slices.Contains(constants, v) })
}

// forgotten returns what decides g if that is a switch which leaves out a value of an enumeration.
func (t *Trace) forgotten(g *guard.Guard) *Value {
	if tag, _, _ := unmatched(g); tag != nil && len(t.enumOf(tag)) > 0 {
		return t.eval(t.before[g.Edges[0].Branch], tag).turn(enumerated, Text)
	}
	return nil
}
