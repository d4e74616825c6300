package optionalfield

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A holding is the proof that a field is the only holder of its nil map. A store shows
// in all holders of a map that is there, but a new map only in the one that gets it.
//
// So the object must come from a request, a DeepCopy or a caller, and until the map is made
// it may only be tested, logged, sent, deeply copied, or pointed to.
type holding struct {
	fixer
	field use
	seen  map[*callgraph.Func]bool
}

// proveSole makes the fix unsafe unless the field or getter x is the only holder of its map.
func (f fixer) proveSole(x use) {
	h := holding{f, x, map[*callgraph.Func]bool{}}
	if place, ok := f.placeOf(x.Cursor); ok {
		h.upTo(x.Cursor, place)
	} else {
		f.Unsafe(fmt.Sprintf(mapOfCopy, x))
	}
}

// placeOf returns the place that a field or a getter reads.
func (f fixer) placeOf(x inspector.Cursor) (access.Path, bool) {
	if object, _ := f.accessed(x); object != nil {
		if loads := f.pkg.Of(x).Loads; len(loads) > 0 {
			return loads[0], true
		}
	}
	for instr := range f.pkg.Around(x).Instrs() {
		for v := range ir.Values(instr) {
			if v.Syntax() == x.Node() {
				return effects.PathOf(v)
			}
		}
	}
	return access.Path{}, false
}

// upTo follows the map at a place back from some code, through its function and the callers.
func (h holding) upTo(at inspector.Cursor, place access.Path) {
	entries := access.Path{Var: place.Var, Steps: place.Steps.Then(access.Element)}
	names, since := []access.Path{entries}, h.copiedAt(place.Var, at)
	if !since.IsValid() {
		names = h.pkg.Names(at, entries)
	}
	first := max(since, effects.Since(names))
	for c := at; h.pkg.Enclosing(c.Parent()) != nil; c = h.pkg.Around(c).Source.Cursor {
		f, leading := h.pkg.Around(c), h.pkg.Leading(stmt.Holding(c))
		for instr := range f.Instrs() {
			if instr.Syntax().End() <= first {
				continue
			}
			if runsLater(c) && !effects.In(instr, c.Parent()) || leading[instr] || effects.In(instr, stmt.Holding(c)) && isOtherCall(instr, c) || repeatsBefore(instr, c, place.Var) {
				h.step(f, instr, names)
			}
		}
	}
	if !since.IsValid() {
		for _, name := range names {
			h.origin(name)
		}
	}
}

// copiedAt returns the end of v = x.DeepCopy(), if that is v's last value and comes before at.
func (h holding) copiedAt(v *types.Var, at inspector.Cursor) token.Pos {
	stores := h.pkg.Stores(v)
	if len(stores) == 0 {
		return token.NoPos
	}
	call, _ := stores[len(stores)-1].Value.(*ast.CallExpr)
	if h.pkg.Entry(call).Copy == kube.Deep {
		for s := range stmt.Preceding(at) {
			if assign, ok := s.Node().(*ast.AssignStmt); ok && assign.Rhs[0] == call {
				return assign.End()
			}
		}
	}
	return token.NoPos
}

// runsLater reports whether c is a literal that may run after its statement.
func runsLater(c inspector.Cursor) bool {
	_, isLiteral := c.Node().(*ast.FuncLit)
	_, inCall := c.Parent().Node().(*ast.CallExpr)
	return isLiteral && (!inCall || slices.Contains([]edge.Kind{edge.DeferStmt_Call, edge.GoStmt_Call}, c.Parent().ParentEdgeKind()))
}

// isOtherCall reports whether an instruction is a call that lies beside c.
func isOtherCall(instr ir.Instr, c inspector.Cursor) bool {
	_, isCall := instr.(*ir.Call)
	return isCall && (c.Node().End() <= instr.Syntax().Pos() || instr.Syntax().End() <= c.Node().Pos())
}

// repeatsBefore reports whether an instruction follows c in a loop whose rounds share v.
func repeatsBefore(instr ir.Instr, c inspector.Cursor, v *types.Var) bool {
	for loop := instr.Block().Loop; loop != nil; loop = loop.Parent {
		if v.Pos() < loop.Syntax.Pos() && loop.Syntax.Pos() <= c.Node().Pos() && stmt.Holding(c).Node().End() <= instr.Syntax().Pos() {
			return true
		}
	}
	return false
}

// step judges an instruction that runs before the map is made.
func (h holding) step(f *ir.Func, instr ir.Instr, names []access.Path) {
	e := h.pkg.OfInstr(f, instr)
	if _, reads := effects.Overlap(e.Loads, names); !reads {
		return
	}
	switch instr := instr.(type) {
	case *ir.Branch, *ir.Return, *ir.Defer:
		return
	case *ir.Call:
		if keepsNothing(instr, e, names) {
			return
		}
	case *ir.Assign:
		if !copiesMaps(instr.From) || h.takesOver(instr) {
			return
		}
	}
	h.Unsafe(fmt.Sprintf(secondHolder, h.field))
}

// keepsNothing reports whether a call that can see the map leaves no other holder of it.
func keepsNothing(call *ir.Call, e effects.Effect, names []access.Path) bool {
	switch entry := kube.Lookup(call.Callee); {
	case entry.IsRequest(), entry.Object.Upserts(), entry.Reports(), entry.Copy == kube.Deep:
		return true
	case entry.Accessor.Field != "" && call.Site != nil:
		return !entry.Accessor.Sets && slices.Contains([]edge.Kind{edge.IndexExpr_X, edge.RangeStmt_X, edge.BinaryExpr_X}, call.Site.Cursor.ParentEdgeKind())
	case e.Has(effects.Unknown), slices.ContainsFunc(call.Results, func(v *ir.Var) bool { return effects.HasPointers(v.Type) || kube.IsContext(v.Type) }):
		return false
	case len(entry.Mutates) > 0: // a setter, such as AddFinalizer
		return !slices.ContainsFunc(e.Stores, func(p access.Path) bool {
			return !slices.ContainsFunc(names, func(name access.Path) bool { return name.Var == p.Var })
		})
	}
	return len(e.Stores) == 0
}

// copiesMaps reports whether to assign v may copy a map, and not just a pointer to what has one.
func copiesMaps(v ir.Value) bool {
	switch root, _ := ir.PathOf(v); root.(type) {
	case *ir.Local, *ir.Global:
		_, isMap := gotype.Core(v.Type()).(*types.Map)
		return isMap || gotype.IsStruct(v.Type()) && gotype.Deref(v.Type()) == v.Type()
	}
	return effects.HasPointers(v.Type())
}

// takesOver reports whether a copy is all that is ever taken from its source:
//
//	c.List(ctx, &list)
//	for _, pod := range list.Items {
//
// If it is the source that goes to the API server, the store is lost for certain.
func (h holding) takesOver(assign *ir.Assign) bool {
	from, ok := effects.PathOf(assign.From)
	if !ok || from.Var == nil || from.Var.Kind() != types.LocalVar {
		return false
	}
	at, _ := h.pkg.Root.FindByPos(from.Var.Pos(), from.Var.Pos())
	taken, isSent := 0, false
	for c, v := range stmt.Vars(h.pkg.Info, h.pkg.Enclosing(at).Cursor) {
		if v != from.Var || c.Node().Pos() == v.Pos() {
			continue
		}
		if c = outermost(c); c.ParentEdgeKind() == edge.UnaryExpr_X {
			c = c.Parent()
		}
		call, _ := c.Parent().Node().(*ast.CallExpr)
		switch verb := h.pkg.Entry(call).Request.Verb; {
		case verb != 0 && !verb.Writes(), call != nil && types.ExprString(call.Fun) == "len":
		default:
			taken, isSent = taken+1, isSent || verb == kube.Update || verb == kube.Patch
		}
	}
	if to, ok := assign.To.(*ir.Local); ok && isSent && h.isDeadEnd(to.Var.Obj, assign) {
		h.Withhold(lostStore)
	}
	return taken == 1 && len(h.pkg.Names(at, from)) == 1
}

// isDeadEnd reports whether v, which may be nil, is the item of a range, and is not assigned to anything.
func (h holding) isDeadEnd(v *types.Var, assign *ir.Assign) bool {
	loop := assign.Block().Loop
	if loop == nil || v == nil {
		return false
	}
	each, ok := loop.Syntax.(*ast.RangeStmt)
	if !ok || each.Value == nil || stmt.Var(h.pkg.Info, each.Value) != v {
		return false
	}
	body, _ := h.pkg.Root.FindNode(each.Body)
	for c, other := range stmt.Vars(h.pkg.Info, body) {
		if other == v && outermost(c).ParentEdgeKind() == edge.AssignStmt_Rhs {
			return false
		}
	}
	return true
}

// origin judges one of the names by which a function has the map.
func (h holding) origin(name access.Path) {
	if name.Var != nil && (name.Var.Kind() == types.LocalVar || name.Var.Kind() == types.ResultVar) {
		return
	}
	f := h.pkg.Owner(name.Var)
	field, _ := name.Steps.Last()
	if f == nil || !field.Indirect() || !kube.IsAPIType(name.Var.Type()) && !types.IsInterface(name.Var.Type()) {
		h.Unsafe(fmt.Sprintf(mapOfCopy, h.field))
		return
	}
	if h.seen[f] {
		return
	}
	h.seen[f] = true
	for _, site := range h.pkg.Runners(f) {
		call, i := h.pkg.Call(site.Cursor), slices.IndexFunc(site.List, func(t callgraph.Target) bool { return t.Func == f })
		if site.In.Test || call == nil || i < 0 || h.Check() != "" {
			continue
		}
		operands := h.pkg.Lower(site.In).OperandsOf(call, site.List[i])
		given, ok := effects.PathOf(operands[slices.Index(f.Operands, name.Var)])
		if !ok || slices.ContainsFunc(call.Args, func(v ir.Value) bool { return isPartOf(v, given.Var) && copiesMaps(v) }) {
			h.Unsafe(fmt.Sprintf(mapOfCopy, h.field))
			return
		}
		h.upTo(site.Cursor, access.Path{Var: given.Var, Steps: given.Steps.Then(field)})
	}
}

func isPartOf(v ir.Value, whole *types.Var) bool {
	path, ok := effects.PathOf(v)
	return ok && path.Var == whole
}
