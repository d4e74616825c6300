package cachemutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/alias"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A plan is a variable and a statement such that copying the one before the
// other takes all writes off the cache, and hides them from nothing that the
// declaration reads later.
type plan struct {
	*variables
	variable *types.Var
	field    string // of an event, if that holds the object
	typ      types.Type
	// first says that the variable gets the object straight from its origin.
	first bool
	// given says that the variable is a callback's parameter, which is never nil.
	given bool
	// definitions give the variable the object, and later are its uses after them.
	definitions, later []*use
	// needs are the writes and the aliases that must come after the copy.
	needs  []inspector.Cursor
	before inspector.Cursor
	// fate is what becomes of the copy.
	fate fate
	// doubtful says that the fix does more than to take the writes off the cache.
	doubtful bool
}

func (p *plan) name() string {
	if p.field != "" {
		return p.variable.Name() + "." + p.field
	}
	return p.variable.Name()
}

// A trail is the way of one cached object through a declaration.
type trail struct {
	*variables
	// start stands for the object's origins.
	start []*use
	// argument is the callback's parameter that is the object, or has it in eventField.
	argument   *types.Var
	eventField string
	written    []*types.Var
	writes     []inspector.Cursor
	// renames says that a write may be to the object's name, namespace or UID.
	renames bool
}

// plans returns the plans for m, those nearest to its origin first.
func (vars *variables) plans(m alias.Mutation) []*plan {
	t, ok := vars.trailOf(m)
	if !ok || vars.hasGoto {
		return nil
	}
	var plans []*plan
	for _, v := range vars.reach(t.start, nil) {
		if p := t.plan(v); p != nil {
			plans = append(plans, p)
		}
		if slices.Contains(t.written, v) {
			break // no later variable can be on the way to this one
		}
	}
	return plans
}

func (vars *variables) trailOf(m alias.Mutation) (trail, bool) {
	t := trail{variables: vars}
	for _, o := range m.Origins {
		at, ok := vars.find(o.At)
		switch {
		case !ok || o.Kept != nil || o.Field != "" && len(m.Origins) > 1:
			return t, false
		case o.Param != nil:
			params, _ := vars.decl.FindByPos(o.Param.Pos(), o.Param.Pos())
			t.start = append(t.start, &use{whole: params, into: []*types.Var{o.Param}})
			if len(o.Callers) == 0 {
				t.argument, t.eventField = o.Param, o.Field
			}
		default:
			if vars.isAlsoKept(at) {
				return t, false
			}
			t.start = append(t.start, vars.read(at))
		}
	}
	reached := vars.reach(t.start, nil)
	for _, w := range m.Writes {
		at, ok := vars.find(w.At)
		v := base(vars.Info, w.Object)
		if !ok || !slices.Contains(reached, v) {
			return t, false
		}
		t.written, t.writes = append(t.written, v), append(t.writes, at)
		t.renames = t.renames || len(w.Fields) > 0 && kube.IsIdentityField(w.Fields[0]) || len(w.Fields) == 0 && !w.Decoded
	}
	return t, true
}

// leavesToCallee reports whether the only write of m is the last that the
// declaration has to do with the object.
func (vars *variables) leavesToCallee(m alias.Mutation) bool {
	t, ok := vars.trailOf(m)
	if !ok || vars.hasGoto {
		return false
	}
	call := t.writes[0]
	for _, v := range vars.reach(t.start, func(u *use) bool { return !call.Contains(u.name) }) {
		if !t.isOwn(v) || slices.ContainsFunc(vars.uses[v], func(u *use) bool {
			if call.Contains(u.name) {
				return comesBack(u, call)
			}
			return vars.misses(u, call) && !vars.readsIdentity(u)
		}) {
			return false
		}
	}
	return true
}

func (vars *variables) find(n ast.Node) (inspector.Cursor, bool) {
	return vars.decl.FindByPos(n.Pos(), n.End())
}

// isAlsoKept reports whether an origin is a getter that leaves the object elsewhere too.
func (vars *variables) isAlsoKept(at inspector.Cursor) bool {
	call, _ := at.Node().(*ast.CallExpr)
	c := vars.CallAt(call)
	return c != nil && slices.ContainsFunc(c.List, func(t callgraph.Target) bool { return t.Func != nil && vars.keepsResult(t.Func) })
}

// read returns the use of what a call reads from a cache.
func (vars *variables) read(at inspector.Cursor) *use {
	call, ok := at.Node().(*ast.CallExpr)
	if !ok {
		return &use{whole: at}
	}
	if c := vars.CallAt(call); c != nil {
		if op := kube.Lookup(c.Callee).Request; op.Client == kube.Runtime {
			if v := base(vars.Info, call.Args[op.Object]); v != nil {
				return &use{whole: at, into: []*types.Var{v}}
			}
		}
	}
	return vars.trace(at)
}

func (t trail) plan(v *types.Var) *plan {
	// The others are the variables that keep the original once v is a copy.
	others := slices.DeleteFunc(t.reach(t.start, func(u *use) bool { return u.variable != v }), func(o *types.Var) bool { return o == v })
	if slices.ContainsFunc(others, func(o *types.Var) bool { return slices.Contains(t.written, o) || !t.isOwn(o) }) || !t.isOwn(v) && v.Kind() != types.ResultVar {
		return nil
	}
	p := &plan{variables: t.variables, variable: v, typ: v.Type(), first: len(others) == 0, given: v == t.argument}
	if p.given && t.eventField != "" {
		field, _, _ := types.LookupFieldOrMethod(v.Type(), true, nil, t.eventField)
		p.field, p.typ = t.eventField, field.Type()
	}
	var leftBehind []*use
	for _, o := range others {
		leftBehind = append(leftBehind, t.usesOf(o)...)
	}
	defined := token.NoPos
	for _, u := range slices.Concat(t.start, leftBehind) {
		if slices.Contains(u.into, v) {
			p.definitions = append(p.definitions, u)
			defined = max(defined, u.whole.Node().End())
		}
	}
	p.later = slices.DeleteFunc(t.usesOf(v), func(u *use) bool { return u.name.Node().Pos() < defined })

	p.needs = t.needs(p, defined)
	var ok bool
	if p.before, ok = p.firstNeed(defined); !ok {
		return nil
	}
	for _, u := range leftBehind {
		switch {
		case !t.misses(u, p.before), !t.renames && t.readsIdentity(u):
		case p.isSecondName() && p.compares(u):
			p.doubtful = true
		default:
			return nil
		}
	}
	// A change that nothing here looks at was made for the cache's other readers.
	if p.fate = t.fateFrom(v, p.before.Node().Pos()); p.fate&seen == 0 {
		return nil
	}
	return p
}

// isOwn reports whether only the declaration can see what v is set to.
func (t trail) isOwn(v *types.Var) bool {
	origin := func(u *use) bool { return u.whole.Node().Pos() == v.Pos() }
	return v.Kind() == types.LocalVar || v.Kind() == types.ParamVar && slices.ContainsFunc(t.start, origin)
}

// usesOf leaves out those of an event's other fields.
func (t trail) usesOf(v *types.Var) []*use {
	return slices.DeleteFunc(slices.Clone(t.uses[v]), func(u *use) bool {
		sel, ok := u.name.Parent().Node().(*ast.SelectorExpr)
		return v == t.argument && t.eventField != "" && ok && sel.Sel.Name != t.eventField
	})
}

// needs returns the writes, and the earlier uses of the plan's variable that
// make an alias which may see one.
func (t trail) needs(p *plan, defined token.Pos) []inspector.Cursor {
	needs := slices.Clone(t.writes)
	last := t.writes[len(t.writes)-1].Node().End()
	for _, u := range p.later {
		inLiteral := t.Enclosing(u.name).Cursor.Node().Pos() > defined
		switch {
		case u.name.Node().Pos() >= last || !u.escapes && !inLiteral && !t.keeps(u):
		case !inLiteral && p.remembersOld(u) && !slices.Contains(t.written, u.into[0]):
			p.doubtful = true
		default:
			needs = append(needs, u.name)
		}
	}
	slices.SortStableFunc(needs, func(a, b inspector.Cursor) int { return int(a.Node().Pos() - b.Node().Pos()) })
	return needs
}

// keeps reports whether u leaves the object where other functions may find it.
func (vars *variables) keeps(u *use) bool { return vars.fateOf(u, u.into)&kept != 0 }

// firstNeed returns the last statement, after the variable is defined, that
// comes before every need and runs only once for each object.
func (p *plan) firstNeed(defined token.Pos) (inspector.Cursor, bool) {
	first, last := p.needs[0], p.needs[len(p.needs)-1].Node().End()
	var before inspector.Cursor
	found, repeated := false, false
	for cur := range first.Enclosing() {
		if cur.Node().Pos() < defined {
			break
		}
		repeated = repeated || repeats(cur)
		if isListed(cur) && cur.Parent().Node().End() >= last && (!found || repeated) {
			before, found, repeated = cur, true, false
		}
	}
	return before, found && !repeated && before.Node().Pos() > p.variable.Pos()
}

// isListed reports whether cur is a statement before which another can be put.
func isListed(cur inspector.Cursor) bool {
	switch cur.Node().(type) {
	case *ast.CaseClause, *ast.CommClause:
		return false
	}
	kind := cur.ParentEdgeKind()
	return kind == edge.BlockStmt_List || kind == edge.CaseClause_Body || kind == edge.CommClause_Body
}

// repeats reports whether what is inside cur may run many times, or later.
func repeats(cur inspector.Cursor) bool {
	switch cur.Node().(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
		return true
	}
	return false
}

// misses reports whether u, a use of a variable that keeps the original, may
// look at the object after a copy that is made at copied has been changed instead.
func (vars *variables) misses(u *use, copied inspector.Cursor) bool {
	if call, ok := u.name.Parent().Node().(*ast.CallExpr); ok && vars.CallAt(call) != nil && kube.Name(vars.CallAt(call).Callee) == "len" {
		return false
	}
	return u.name.Node().Pos() >= copied.Node().Pos() || vars.keeps(u) || comesBack(u, copied)
}

// comesBack reports whether u may run again, for the same object, after stmt.
// One loop may take an item at a time; anything else comes back to an item.
func comesBack(u *use, stmt inspector.Cursor) bool {
	loops := 0
	for cur := range u.name.Enclosing() {
		if repeats(cur) && cur.Node().Pos() > u.variable.Pos() {
			if _, literal := cur.Node().(*ast.FuncLit); literal {
				return true
			}
			if cur.Node().End() > stmt.Node().Pos() {
				loops++
			}
		}
	}
	takesItem := u.whole.ParentEdgeKind() == edge.RangeStmt_X
	for cur := u.name; cur != u.whole; cur = cur.Parent() {
		takesItem = takesItem || cur.ParentEdgeKind() == edge.IndexExpr_X
	}
	return loops > 1 || loops == 1 && !takesItem
}
