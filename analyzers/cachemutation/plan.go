package cachemutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/sharing"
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
	// definitions give the variable the object, and later are its uses after them.
	definitions, later []*use
	before             inspector.Cursor
	// wasteful says that the fix copies objects that may not be changed.
	wasteful bool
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
	// event is the callback's parameter that has the object in eventField.
	event      *types.Var
	eventField string
	written    []*types.Var
	writes     []inspector.Cursor
}

// plans returns the plans for m, those nearest to its origin first.
func (vars *variables) plans(m sharing.Mutation) []*plan {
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

func (vars *variables) trailOf(m sharing.Mutation) (trail, bool) {
	t := trail{variables: vars}
	for _, o := range m.Origins {
		at, ok := vars.find(o.At)
		switch {
		case !ok || o.Kept != nil || o.Field != "" && len(m.Origins) > 1:
			return t, false
		case o.Param != nil:
			params, _ := vars.decl.FindByPos(o.Param.Pos(), o.Param.Pos())
			t.start = append(t.start, &use{whole: params, into: []*types.Var{o.Param}})
			if o.Field != "" {
				t.event, t.eventField = o.Param, o.Field
			}
		default:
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
	}
	return t, true
}

func (vars *variables) find(n ast.Node) (inspector.Cursor, bool) {
	return vars.decl.FindByPos(n.Pos(), n.End())
}

// read returns the use of what a call reads from a cache.
func (vars *variables) read(at inspector.Cursor) *use {
	call, ok := at.Node().(*ast.CallExpr)
	if !ok {
		return &use{whole: at}
	}
	if c := vars.CallAt(call); c != nil {
		if op, ok := kube.API(c.Callee); ok && op.Client == kube.Runtime {
			if v := base(vars.Info, call.Args[op.Object]); v != nil {
				return &use{whole: at, into: []*types.Var{v}}
			}
		}
	}
	return vars.trace(at)
}

func (t trail) plan(v *types.Var) *plan {
	// The others are the variables that keep the original once v is a copy.
	others := slices.DeleteFunc(t.reach(t.start, v), func(o *types.Var) bool { return o == v })
	if slices.ContainsFunc(others, func(o *types.Var) bool { return slices.Contains(t.written, o) || !t.isOwn(o) }) || !t.isOwn(v) && v.Kind() != types.ResultVar {
		return nil
	}
	p := &plan{variables: t.variables, variable: v, typ: v.Type(), first: len(others) == 0}
	if v == t.event {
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

	var ok bool
	if p.before, ok = t.firstNeed(p, defined); !ok || slices.ContainsFunc(leftBehind, p.misses) {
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
		return v == t.event && ok && sel.Sel.Name != t.eventField
	})
}

// firstNeed returns the last statement, after the variable is defined, that
// comes before every write and every alias that may see one, and that runs
// only once for each object.
func (t trail) firstNeed(p *plan, defined token.Pos) (inspector.Cursor, bool) {
	needs := slices.Clone(t.writes)
	last := t.writes[len(t.writes)-1].Node().End()
	for _, u := range p.later {
		inLiteral := t.Enclosing(u.name).Cursor.Node().Pos() > defined
		if (u.escapes || inLiteral) && u.name.Node().Pos() < last {
			needs = append(needs, u.name)
		}
	}
	first := slices.MinFunc(needs, func(a, b inspector.Cursor) int { return int(a.Node().Pos() - b.Node().Pos()) })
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
// look at the object after the copy has been changed instead.
func (p *plan) misses(u *use) bool {
	if call, ok := u.name.Parent().Node().(*ast.CallExpr); ok && p.CallAt(call) != nil && kube.Name(p.CallAt(call).Callee) == "len" {
		return false
	}
	if u.name.Node().Pos() >= p.before.Node().Pos() {
		return true
	}
	// One loop may take an item at a time; anything else comes back to an item.
	loops := 0
	for cur := range u.name.Enclosing() {
		if repeats(cur) && cur.Node().Pos() > u.variable.Pos() {
			if _, literal := cur.Node().(*ast.FuncLit); literal {
				return true
			}
			if cur.Node().End() > p.before.Node().Pos() {
				loops++
			}
		}
	}
	takesItem := u.name.ParentEdgeKind() == edge.IndexExpr_X || u.whole.ParentEdgeKind() == edge.RangeStmt_X || len(u.into) > 0
	return loops > 1 || loops == 1 && !takesItem
}

// onlyUse returns the expression for the variable, if that is read only once
// from the plan's statement on, and not in a loop there.
func (p *plan) onlyUse() (inspector.Cursor, bool) {
	rest := slices.DeleteFunc(slices.Clone(p.later), func(u *use) bool { return u.name.Node().Pos() < p.before.Node().Pos() })
	if len(rest) != 1 || p.field != "" || p.variable.Kind() == types.ResultVar {
		return inspector.Cursor{}, false
	}
	for cur := range rest[0].name.Enclosing() {
		if repeats(cur) && cur.Node().Pos() > p.variable.Pos() && !slices.ContainsFunc(p.definitions, func(u *use) bool { return cur.Contains(u.whole) }) {
			return inspector.Cursor{}, false
		}
	}
	return rest[0].name, true
}

// mayBeNil reports whether the plan's statement may be what checks that there is an object.
func (p *plan) mayBeNil() bool {
	switch p.before.Node().(type) {
	case *ast.IfStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		return p.variable.Kind() != types.ParamVar || slices.ContainsFunc(p.later, func(u *use) bool {
			_, compared := u.whole.Parent().Node().(*ast.BinaryExpr)
			return compared && types.Identical(p.Info.TypeOf(u.whole.Node().(ast.Expr)), p.typ)
		})
	}
	return false
}

// sent reports whether the copy goes to the API server, which shows that the
// change was meant for the server and not for the cache's other readers.
func (p *plan) sent() bool {
	for _, v := range p.reach([]*use{{into: []*types.Var{p.variable}}}, nil) {
		for _, u := range p.uses[v] {
			call, ok := u.whole.Parent().Node().(*ast.CallExpr)
			if !ok || call.Pos() < p.before.Node().Pos() || p.CallAt(call) == nil || !kube.IsObject(p.Info.TypeOf(u.whole.Node().(ast.Expr))) {
				continue
			}
			if op, ok := kube.API(p.CallAt(call).Callee); ok && op.Verb.Writes() && op.Verb != kube.Delete {
				return true
			}
		}
	}
	return false
}
