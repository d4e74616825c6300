package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// An object is a variable, a field or an element that holds an API object or points to one.
type object struct {
	text string
	typ  types.Type
	// place is the memory of the object itself.
	place access.Path
}

func objectIn(v *types.Var) object {
	o := object{v.Name(), v.Type(), access.Path{Var: v}}
	if o.isPointer() {
		o.place.Steps = access.Pointee
	}
	return o
}

func (o object) isPointer() bool { return !gotype.IsStruct(o.typ) }

func (o object) isVariable() bool { return o.text == o.place.Var.Name() }

func (o object) pointer() string {
	if o.isPointer() {
		return o.text
	}
	return "&" + o.text
}

func (o object) sameKind(t types.Type) bool {
	return types.Identical(gotype.Deref(o.typ), gotype.Deref(t))
}

// meta returns the text of a field of the object's metadata.
func (o object) meta(field string) string {
	if found, _, _ := types.LookupFieldOrMethod(o.typ, true, nil, field); found != nil {
		return o.text + "." + field
	}
	return o.text + ".Get" + field + "()"
}

// setMeta returns the statement that gives such a field a value.
func (o object) setMeta(field, value string) string {
	if place := o.meta(field); !strings.HasSuffix(place, "()") {
		return place + " = " + value
	}
	return o.text + ".Set" + field + "(" + value + ")"
}

// isAmong reports whether one of the places is a part of the object other than its name.
func (o object) isAmong(places []access.Path) bool {
	return slices.ContainsFunc(places, func(p access.Path) bool { return p.Overlaps(o.place) && !effects.IsIdentity(p) })
}

// findSent finds the object that is written. A raw patch holds none, and then
// it is the one whose resourceVersion the patch was made from.
func (r *rewrite) findSent() bool {
	for _, arg := range r.Pkg.Call(r.Write).Args {
		place, ok := effects.PathOf(arg)
		if e := arg.Syntax(); ok && e != nil && kube.IsObject(arg.Type()) && (r.bug.Sent == nil || r.Write != r.bug.Site || ast.Unparen(r.bug.Sent) == e) {
			if address, ok := e.(*ast.UnaryExpr); ok && address.Op == token.AND {
				e = address.X
			}
			place.Steps = place.Steps.Then(access.Pointee)
			r.sent = object{r.b.Text(e), r.info.TypeOf(e), place}
			return true
		}
	}
	if r.bug.Read.Valid() && r.Pkg.Enclosing(r.bug.Read).Outermost() == r.Func.Source.Outermost() {
		if first := r.readAt(r.bug.Read); first != nil && first.into != nil {
			r.sent = objectIn(first.into)
			return true
		}
	}
	// Update(ctx, pod.DeepCopy()) and its like.
	for _, v := range stmt.Vars(r.info, r.Write) {
		if r.bug.Sent != nil && types.Identical(v.Type(), r.info.TypeOf(r.bug.Sent)) {
			r.sent = objectIn(v)
			return true
		}
	}
	return r.withhold(noVariable)
}

// copiedFrom returns x if the statement gives v the value x, x.DeepCopy() or change(x).
func (r *rewrite) copiedFrom(c inspector.Cursor, v *types.Var) *types.Var {
	assign, ok := c.Node().(*ast.AssignStmt)
	if !ok || stmt.Var(r.info, assign.Lhs[0]) != v || r.readIn(c) != nil {
		return nil
	}
	var from []*types.Var
	for id, x := range stmt.Vars(r.info, c.Child(assign.Rhs[0])) {
		_, selected := id.Parent().Node().(*ast.SelectorExpr)
		if call, called := id.Parent().Parent().Node().(*ast.CallExpr); selected && called {
			selected = r.Pkg.Entry(call).Copy != kube.Deep
		}
		if !selected && objectIn(v).sameKind(x.Type()) && !slices.Contains(from, x) {
			from = append(from, x)
		}
	}
	if len(from) != 1 {
		return nil
	}
	return from[0]
}

// source returns the object from which the attempt takes o, by copies, before its write.
func (r *rewrite) source(o object) object {
	for c := range stmt.Preceding(r.Write) {
		if !r.Holds(c) || !o.isVariable() {
			break
		}
		if from := r.copiedFrom(c, o.place.Var); from != nil {
			o = objectIn(from)
		}
	}
	return o
}

// An origin is where the first attempt's object comes from.
type origin struct {
	// at is the statement that gives the object its value. It is not valid for
	// a parameter, a field or the variable of a loop.
	at inspector.Cursor
	// read is set if that gets it from the server, by name.
	read *read
	// older is the variable of which it is a copy, or nil.
	older *types.Var
	// decides says that the guards of the read's error use the object too, and so must go where the read goes.
	decides bool
}

// findOrigin returns where the object comes from. It goes back through copies,
// and returns the variable of the read, if they lead to one.
func (r *rewrite) findOrigin(o object) (object, origin) {
	if stmt.Declares(o.place.Var, r.Stmts...) {
		return r.originBefore(o, r.Write)
	}
	return r.originBefore(o, r.anchor)
}

func (r *rewrite) originBefore(o object, from inspector.Cursor) (object, origin) {
	var nearest origin
	v := o.place.Var
	for c := range stmt.Preceding(from) {
		if rd := r.readIn(c); rd != nil && rd.into == v && o.isVariable() {
			return objectIn(v), origin{at: c, read: rd}
		}
		older := r.copiedFrom(c, v)
		if older == v && !r.Pkg.Of(c).Has(effects.Unknown) && !r.isDeepCopy(c) || !assignsWhole(r.info, c, v) {
			continue
		}
		if !nearest.at.Valid() {
			nearest = origin{at: c, older: older}
		}
		if v = older; older == nil {
			break
		}
	}
	return o, nearest
}

// testedOriginal returns what the object is a deep copy or the address of, if earlier code tests that or takes a value from it:
//
//	if cached.Labels["owner"] != "" {
//		return nil
//	}
//	node := cached.DeepCopy()     or pod := &list.Items[i]
func (r *rewrite) testedOriginal() (o object, tested bool) {
	if !r.origin.at.Valid() || r.origin.read != nil || !r.object.isVariable() {
		return o, false
	}
	names := r.Pkg.Names(r.anchor, r.object.place)
	if r.origin.older != nil && r.isDeepCopy(r.origin.at) {
		o = objectIn(r.origin.older)
	} else if c, _ := r.origin.at.LastChild(); c.ParentEdgeKind() == edge.AssignStmt_Rhs && len(names) == 2 && r.own == nil {
		if address, ok := c.Node().(*ast.UnaryExpr); ok && address.Op == token.AND && c.ParentEdgeIndex() == 0 {
			o = object{r.b.Text(address.X), r.info.TypeOf(address.X), names[1]}
		}
	}
	for c := range stmt.Preceding(r.origin.at) {
		if o.typ == nil || assignsWhole(r.info, c, o.place.Var) {
			break
		}
		// A test of the list's length is none of its item.
		if r.decidesOn(r.stepOf(c), o) && (o.isVariable() || strings.Contains(r.b.Text(c.Node()), o.text)) {
			return o, true
		}
	}
	return o, false
}

func (r *rewrite) isDeepCopy(c inspector.Cursor) bool {
	call, ok := c.Node().(*ast.AssignStmt).Rhs[0].(*ast.CallExpr)
	return ok && r.Pkg.Entry(call).Copy == kube.Deep
}

func assignsWhole(info *types.Info, c inspector.Cursor, v *types.Var) bool {
	assign, ok := c.Node().(*ast.AssignStmt)
	return ok && slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return stmt.Var(info, e) == v }) || slices.Contains(stmt.Defined(info, c), v)
}

// passedAs yields the calls in the package that give the parameter v a variable's object, with that object.
func (r *rewrite) passedAs(v *types.Var) iter.Seq2[*callgraph.Call, object] {
	return func(yield func(*callgraph.Call, object) bool) {
		fn := r.Func.Source.Outermost()
		i := slices.Index(fn.Operands, v)
		for _, call := range fn.Callers {
			instr := r.Pkg.Call(call.Cursor)
			if i < 0 || instr == nil || i >= len(instr.Operands) || call.In == fn || call.In.Test && !fn.Test {
				continue
			}
			place, ok := effects.PathOf(instr.Operands[i])
			if ok && !yield(call, object{place: access.Path{Var: place.Var, Steps: place.Steps.Then(access.Pointee)}}) {
				return
			}
		}
	}
}

// checkCallers looks at what the package's functions do with the parameter v before they pass it in.
func (r *rewrite) checkCallers(v *types.Var) bool {
	for call, passed := range r.passedAs(v) {
		for c := range stmt.Preceding(call.Cursor) {
			s := r.stepOf(c)
			if assignsWhole(r.info, c, passed.place.Var) || s.Has(effects.Read|effects.Write) && slices.ContainsFunc(s.Stores, passed.place.Overlaps) {
				break
			}
			if passed.isAmong(s.Stores) && !s.Has(effects.Unknown) {
				return r.withhold(callerChanges, call.In.Name, v.Name())
			}
			if r.decidesOn(s, passed) {
				r.unsafe(callerDecides, call.In.Name, v.Name())
				r.checkClaim(s, call.In.Name, passed)
			}
		}
	}
	return r.b.Withheld() == ""
}

// checkClaim withholds the fix if a caller has a guard such as `if pod.Labels["owner"] != "" { return }`, and the recipe sets that part.
func (r *rewrite) checkClaim(s *step, caller string, passed object) {
	guard, ok := s.first().Node().(*ast.IfStmt)
	if !ok || len(r.exits(s)) == 0 {
		return
	}
	part, taken := strings.CutSuffix(types.ExprString(guard.Cond), ` != ""`)
	_, key, _ := strings.Cut(strings.TrimSuffix(part, "]"), "[") // paths do not tell a map's keys apart
	for _, c := range r.recipe() {
		_, sets := effects.Overlap(r.partsOf(passed, s.Loads), r.partsOf(r.sent, r.Pkg.Of(c).Stores))
		if taken && sets && !r.Pkg.Of(c).Has(effects.Unknown) && strings.Contains(r.b.Text(c.Node()), key) {
			r.withhold(callerClaims, caller, part)
		}
	}
}

// decidesOn reports whether a step tests an object's content, or takes a value from it.
func (r *rewrite) decidesOn(s *step, o object) bool {
	return o.isAmong(s.Loads) && !r.actsOnWorld(s) && !r.isLogLine(s)
}

// isDesired reports whether the function puts parts of v on an object that it gets for the
// purpose, and nothing shows that v was read too. No resourceVersion vouches for v then, before the fix or after.
func (r *rewrite) isDesired(v *types.Var) bool {
	return r.origin.read != nil && !r.mayBeRead(v)
}

// wasRead reports whether v holds, just before at, what a client or a lister has given, or a copy of that.
func (r *rewrite) wasRead(v *types.Var, at inspector.Cursor) bool {
	for c := range stmt.Preceding(at) {
		if rd := r.readIn(c); rd != nil && rd.into == v {
			return true
		}
		if !assignsWhole(r.info, c, v) {
			continue
		}
		if call, ok := stmt.First[*ast.CallExpr](c); ok && r.Pkg.Entry(call.Node().(*ast.CallExpr)).Request.Client == kube.Lister {
			return true
		}
		if v = r.copiedFrom(c, v); v == nil {
			break
		}
	}
	return false
}
