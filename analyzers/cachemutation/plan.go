package cachemutation

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/alias"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A plan is a variable and a statement such that to copy the one before the
// other takes all writes off the cache, and hides them from nothing that the
// declaration reads later.
type plan struct {
	*trail
	variable *ir.Var
	typ      types.Type
	// field is that of an event, if the event is the variable.
	field string
	// others keep the original. The definitions give it to the variable, and later are the variable's uses after them.
	others             []*ir.Var
	definitions, later []*use
	// needs are the writes and the aliases that must come after the copy.
	needs  []ast.Node
	before inspector.Cursor
	// parts says that a second name is compared with the variable, and so was meant not to see the change.
	parts bool
}

func (p *plan) name() string {
	if p.field != "" {
		return p.variable.Obj.Name() + "." + p.field
	}
	return p.variable.Obj.Name()
}

// plans returns the plans, those nearest to the origin first, and why the last variable has none.
func (t *trail) plans() (plans []*plan, why string) {
	for _, v := range t.all {
		if v.Obj == nil {
			continue
		}
		p, whyNot := t.plan(v)
		if why = cmp.Or(whyNot, why); p != nil {
			plans = append(plans, p)
		}
		if t.isWritten(v) {
			break // no later variable can be on the way to this one
		}
	}
	return plans, why
}

func (t *trail) isWritten(v *ir.Var) bool {
	return slices.ContainsFunc(t.writes, func(u *use) bool { return u.variable == v })
}

func (t *trail) plan(v *ir.Var) (*plan, string) {
	p := &plan{trail: t, variable: v, typ: v.Type}
	p.others = slices.DeleteFunc(t.reach(t.start, func(u *use) bool { return u.variable == v }), func(o *ir.Var) bool { return o == v })
	if slices.ContainsFunc(p.others, t.isWritten) || hasGoto(t.Source.Cursor) {
		return nil, ""
	}
	if o := t.Origins[0]; o.Param == v.Obj && o.Field != "" {
		field, _, _ := types.LookupFieldOrMethod(v.Type, true, nil, o.Field)
		p.field, p.typ = o.Field, field.Type()
	}
	left := t.usesOf(p.others...)
	defined := v.Obj.Pos()
	for _, u := range left {
		if slices.Contains(u.into, v) {
			p.definitions, defined = append(p.definitions, u), max(defined, u.at.End())
		}
	}
	for _, o := range t.Origins {
		if o.Param == nil && slices.Contains(t.start, v) {
			defined = max(defined, o.At.End())
		}
	}
	p.later = slices.DeleteFunc(t.usesOf(v), func(u *use) bool { return u.at.Pos() < defined })
	if !p.place(defined) {
		return nil, ""
	}
	for _, u := range left {
		switch {
		case !t.misses(u, p.before.Node()), slices.Contains(p.definitions, u) && contains(p.before.Node(), u.at):
		case p.isSecondName() && p.isCompared(u):
			p.parts = true
		default:
			return nil, fmt.Sprintf("`%s` would not see a change to a copy; copy the object where it is read, and use that throughout", t.text(u))
		}
	}
	return p, ""
}

// usesOf leaves out those of an event's other fields.
func (t *trail) usesOf(vars ...*ir.Var) (uses []*use) {
	for _, v := range vars {
		for _, u := range t.uses[v] {
			if o := t.Origins[0]; o.Field != "" && o.Param == v.Obj {
				if sel, ok := t.cursor(u.at).Parent().Node().(*ast.SelectorExpr); ok && sel.Sel.Name != o.Field {
					continue
				}
			}
			uses = append(uses, u)
		}
	}
	return uses
}

// place finds the last statement after the variable is defined that comes before
// the writes and the aliases which may see them, and runs only once for each object.
func (p *plan) place(defined token.Pos) bool {
	for _, w := range p.Writes {
		p.needs = append(p.needs, w.At)
	}
	last := p.needs[len(p.needs)-1].End()
	for _, u := range p.later {
		inLiteral := u.in.Source.Cursor.Node().Pos() > defined
		switch {
		case u.at.Pos() >= last || !inLiteral && !p.makesAlias(u):
		case !inLiteral && p.remembersOld(u):
			p.parts = true
		default:
			p.needs = append(p.needs, u.at)
		}
	}
	slices.SortStableFunc(p.needs, func(a, b ast.Node) int { return cmp.Compare(a.Pos(), b.Pos()) })
	found, repeated := false, false
	for cur := range p.cursor(p.needs[0]).Enclosing() {
		if cur.Node().Pos() < defined {
			break
		}
		repeated = repeated || repeats(cur.Node())
		if isListed(cur) && cur.Parent().Node().End() >= last && (!found || repeated) {
			p.before, found, repeated = cur, true, false
		}
	}
	return found && !repeated
}

// makesAlias reports whether something that u makes outlives its statement: in
// another variable, or by way of temporaries, as the operands of a defer do.
func (d *declaration) makesAlias(u *use) bool {
	return d.isKept(u) || slices.ContainsFunc(d.reach(u.into, nil), func(v *ir.Var) bool {
		return v != u.variable && (v.Obj != nil || slices.ContainsFunc(d.uses[v], d.isKept))
	})
}

// isKept reports whether u stores the object away, or gives it to a call that runs later.
func (d *declaration) isKept(u *use) bool { return d.roleOf(u)&escapes != 0 || u.isPutOff() }

// misses reports whether u, a use of a variable that keeps the original, may look
// at the object after a copy that is made at copied has been changed instead.
func (t *trail) misses(u *use, copied ast.Node) bool {
	if t.roleOf(u) == 0 && !t.makesAlias(u) && !t.renames() {
		return false
	}
	loop := t.revisitingLoop(copied)
	return u.at.Pos() >= copied.Pos() || t.isKept(u) || t.comesBack(u, copied) || loop != nil && contains(loop, u.at) && t.roleOf(u) != 0
}

// revisitingLoop returns the outermost loop around n whose rounds may meet the same
// object, or nil. It begins after the read, and does not go through what was read.
func (t *trail) revisitingLoop(n ast.Node) (outermost ast.Node) {
	for cur := range t.cursor(n).Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		loop := cur.Node()
		if o := t.Origins[0]; o.Param == nil && o.At.Pos() > loop.Pos() || o.Param != nil && o.Param.Pos() > loop.Pos() {
			break
		}
		body, _ := cur.LastChild()
		inHead := func(u *use) bool {
			return u.variable.Obj != nil && contains(loop, u.at) && !contains(body.Node(), u.at)
		}
		if !slices.ContainsFunc(t.usesOf(t.all...), inHead) {
			outermost = loop
		}
	}
	return outermost
}

// renames reports whether a write may be to the object's name, namespace or UID.
func (t *trail) renames() bool {
	return slices.ContainsFunc(t.Writes, func(w alias.Write) bool {
		return len(w.Fields) > 0 && kube.IsIdentityField(w.Fields[0]) || len(w.Fields) == 0 && !w.Decoded
	})
}

// comesBack reports whether u may run again, for the same object, after n.
// One loop may take an item at a time; anything else comes back to an item.
func (d *declaration) comesBack(u *use, n ast.Node) bool {
	if u.variable.Obj == nil {
		return false
	}
	loops := 0
	for cur := range d.cursor(u.at).Enclosing() {
		if repeats(cur.Node()) && cur.Node().Pos() > u.variable.Obj.Pos() {
			if _, literal := cur.Node().(*ast.FuncLit); literal {
				return true
			}
			// What a range goes through is evaluated once.
			if loop, ok := cur.Node().(*ast.RangeStmt); cur.Node().End() > n.Pos() && (!ok || u.item || !contains(loop.X, u.at)) {
				loops++
			}
		}
	}
	return loops > 1 || loops == 1 && !u.item
}

// isSecondName matches what was meant to be a copy:
//
//	updated := pod
func (p *plan) isSecondName() bool {
	assign := p.onlyDefinition()
	return assign != nil && assign.Declares && variable(assign.From) != nil && variable(assign.From).Obj != nil
}

// remembersOld matches a second name that is only compared with the plan's variable:
//
//	old := pod
func (p *plan) remembersOld(u *use) bool {
	assign, ok := u.instr.(*ir.Assign)
	return ok && assign.Declares && variable(assign.From) == p.variable && u.into[0].Obj != nil && !p.isWritten(u.into[0]) &&
		!slices.ContainsFunc(p.uses[u.into[0]], func(old *use) bool { return !p.isCompared(old) })
}

// isCompared reports whether u, a use of the original, is set against the plan's variable:
//
//	api.Patch(ctx, updated, client.MergeFrom(pod))
//	updated.Status.Phase != pod.Status.Phase
func (p *plan) isCompared(u *use) bool {
	if u.variable.Obj == nil && !u.isPutOff() {
		return true // it holds the comparison's result
	}
	for cur := range p.cursor(u.at).Enclosing() {
		switch cur.Node().(type) {
		case *ast.CallExpr, *ast.BinaryExpr:
			if slices.ContainsFunc(p.later, func(other *use) bool { return contains(cur.Node(), other.at) && p.roleOf(other) != 0 }) {
				return true
			}
		case ast.Stmt:
			return false
		}
	}
	return false
}

// onlyDefinition returns the assignment that gives the variable the object, if there is just one.
func (p *plan) onlyDefinition() *ir.Assign {
	if len(p.definitions) != 1 {
		return nil
	}
	if assign, ok := p.definitions[0].instr.(*ir.Assign); ok && variable(assign.To) == p.variable {
		return assign
	}
	return nil
}
