package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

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

// decidesOnOriginal reports whether code before a deep copy tests the original, or takes a value from it:
//
//	if cached.Labels["owner"] != "" {
//		return nil
//	}
//	node := cached.DeepCopy()
func (r *rewrite) decidesOnOriginal() bool {
	if r.origin.older == nil || !r.isDeepCopy(r.origin.at) {
		return false
	}
	for c := range stmt.Preceding(r.origin.at) {
		if assignsWhole(r.info, c, r.origin.older) {
			break
		}
		if r.decidesOn(r.stepOf(c), objectIn(r.origin.older)) {
			return true
		}
	}
	return false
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

// callersThatUse returns a function of the package that changes the parameter v before it passes it in, and one that decides on it.
func (r *rewrite) callersThatUse(v *types.Var) (changes, decides string) {
	for call, passed := range r.passedAs(v) {
		for c := range stmt.Preceding(call.Cursor) {
			s := r.stepOf(c)
			if assignsWhole(r.info, c, passed.place.Var) || s.Has(effects.Read|effects.Write) && slices.ContainsFunc(s.Stores, passed.place.Overlaps) {
				break
			}
			if passed.isAmong(s.Stores) && !s.Has(effects.Unknown) {
				return call.In.Name, decides
			}
			if r.decidesOn(s, passed) {
				decides = call.In.Name
			}
		}
	}
	return "", decides
}

// decidesOn reports whether a step tests an object's content, or takes a value from it.
func (r *rewrite) decidesOn(s *step, o object) bool {
	return o.isAmong(s.Loads) && !r.actsOnWorld(s) && !r.isLogLine(s)
}

// isDesired reports whether the function puts parts of v on an object that it gets for the
// purpose, and nothing shows that v was read too. No resourceVersion vouches for v then, before the fix or after.
func (r *rewrite) isDesired(v *types.Var) bool {
	for call, passed := range r.passedAs(v) {
		if r.wasRead(passed.place.Var, call.Cursor) {
			return false
		}
	}
	return r.origin.read != nil && !r.wasRead(v, r.anchor)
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
