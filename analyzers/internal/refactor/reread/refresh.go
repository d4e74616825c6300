package reread

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

const recreated = "was deleted and created again"

// refresh leaves the first attempt as it is, and gets the object again on the
// way from a conflict to the next one:
//
//	pod.Spec.NodeName = node
//	_, err := pods.Update(ctx, pod, opts)
//	if apierrors.IsConflict(err) {
//		latest, getErr := pods.Get(ctx, name, opts)
//		if getErr != nil {
//			return getErr
//		}
//		pod = latest
//	}
//	return err
func (r *rewrite) refresh() (title string) {
	top := r.Stmts[0]
	copied, moved := r.split(top)
	if r.readsFirst(copied, moved) {
		if get, ok := r.newGetter(top); ok {
			if r.IsAssertion() && r.origin.read != nil {
				r.unsafe(readRetried, r.object.text)
			}
			r.b.Unsafe(r.newFailure())
			r.insert(top, r.getOrFail(get, top, r.copy(copied, top))+r.cut(moved, top))
		}
		return fmt.Sprintf("Get %s inside the retry", r.object.text)
	}
	title = fmt.Sprintf("Get %s again after a conflict", r.object.text)
	ways := r.Again(r.After(effects.Conflict))
	if len(ways) != 1 {
		r.withhold(noPlace, r.object.text)
		return title
	}
	way, at := ways[0], ways[0]
	if last, ok := way.LastChild(); ok && r.Form == attempt.Loop && way == r.Body() {
		at = last
	}
	// Where the helper would hide the read's timeout, the conflict is the better error to return.
	harmless := !r.showsSecondChange(moved) || r.idempotent(slices.Concat(nodesOf(moved), r.BeforeWrite()))
	lenient := !r.mayFail(at) || r.hidesTimeouts() && harmless && (r.isConcrete() || kube.IsUnstructured(r.object.typ))
	if (lenient && !harmless || r.MaySkipWrite()) && !r.idempotent(nodesOf(moved)) {
		copied, moved = append(copied, moved...), nil // an attempt may follow without a new read
	}
	get, ok := r.newGetter(at)
	if !ok {
		return title
	}
	var lines string
	if lenient {
		lines = r.getIfPossible(get, at, r.copy(copied, at))
	} else {
		lines = r.getOrFail(get, at, r.copy(copied, at))
	}
	if lenient && !r.mayChangeTwice(moved) {
		r.unsafe(seesChange, r.object.text)
	}
	r.insert(top, r.cut(moved, top))
	r.onConflict(way, strings.TrimSpace(lines), !lenient && r.hides(copied, way))
	return title
}

// showsSecondChange reports whether it may matter that the steps and the attempt change the object
// twice, after a read that has failed. Unless they decide on it, the server just refuses the old version again.
func (r *rewrite) showsSecondChange(steps []*step) bool {
	return r.OutlastsOtherErrors() || slices.ContainsFunc(slices.Concat(nodesOf(steps), r.BeforeWrite()), r.decides)
}

func (r *rewrite) decides(c inspector.Cursor) bool {
	return isCondition(c) || len(stmt.Exits(r.info, c)) > 0 || r.Pkg.Of(c).Has(effects.Exit)
}

// mayFail reports whether a read that fails just before at may end the retry with its error.
func (r *rewrite) mayFail(at inspector.Cursor) bool {
	holds := r.Form != attempt.Closure && len(r.Pkg.Pending(r.Write)) > 0
	// Callers that cannot see the kind of the write's error must not see that of the read's.
	misleads := r.sortsWriteErrors() || r.kindOf(r.Write) != dataflow.TheError && r.Pkg.Callers(r.Func.Source).TestsOthers != ""
	return edit.ReturnsError(r.info, at) && !r.OutlastsOtherErrors() && !holds && !misleads && r.newFailure() == ""
}

// readsFirst reports whether every attempt may begin with a read. A poll waits
// long between two, so that what it read after a conflict would be old again.
// A caller's object must still go out as it is, and a test's Eventually has no other place for a read.
// Behind a new read, a guard that picks some items of a list would cost a request for each of the others.
func (r *rewrite) readsFirst(copied, moved []*step) bool {
	guards := slices.ContainsFunc(moved, func(s *step) bool { return len(r.exits(s)) > 0 })
	fromCaller := r.object.place.Var.Kind() != types.LocalVar || r.origin.older != nil && r.origin.older.Kind() != types.LocalVar
	staysAsItIs := r.origin.read != nil || fromCaller || r.replaces || guards || len(copied) > 0
	return r.IsAssertion() || r.Polls() && !staysAsItIs && !r.OutlastsOtherErrors()
}

// onConflict has lines run when a conflict takes a way to the next attempt, in a block of their own if they need one.
func (r *rewrite) onConflict(way inspector.Cursor, lines string, needsBlock bool) {
	wrapped := func(err string) string {
		return fmt.Sprintf("if %s(%s) {\n%s\n}", r.b.Member(r.Write, kube.IsConflict), err, lines)
	}
	put := func(lines string) {
		if body, ok := way.Node().(*ast.BlockStmt); ok {
			r.b.Append(body.Rbrace, lines)
		} else {
			r.b.InsertBefore(way, lines)
		}
	}
	stored := stmt.ErrorOf(r.info, r.Write.Parent().Node())
	switch ret, returns := way.Node().(*ast.ReturnStmt); {
	case returns && r.Write.ParentEdgeKind() == edge.ReturnStmt_Results && r.Write.Node() == ret.Results[len(ret.Results)-1]:
		err := r.b.ErrorName(way, "updateErr")
		if hidden := r.b.Lookup(way, "err"); hidden != nil && kube.IsError(hidden.Type()) && !stmt.Declares(hidden, r.Func.Source.Cursor) {
			err = "err"
		}
		start := r.b.Text(edit.Range(ret.Pos(), r.Write.Node().Pos()))
		r.b.Replace(ret, fmt.Sprintf("%s := %s\n%s\n%s%s", err, r.b.Text(r.Write.Node()), wrapped(err), start, err))
		r.spread(way)
	case way.Contains(r.Write) && returns:
		r.withhold(noPlace, r.object.text)
	case r.OnlyConflictReaches(way) && !needsBlock:
		put(lines)
	case r.Error(way) != nil:
		put(wrapped(r.Error(way).Name()))
	case stored == nil || !stmt.InsertAfter(r.b, r.info, r.Write.Parent(), wrapped(stored.Name())):
		r.withhold(noPlace, r.object.text)
	}
}

// spread puts the only statement of a closure on a line of its own.
func (r *rewrite) spread(c inspector.Cursor) {
	if body, ok := c.Parent().Node().(*ast.BlockStmt); ok && !strings.Contains(r.editor.Fix(c).Text(body), "\n") {
		r.b.Insert(body.Lbrace+1, "\n")
		r.b.Insert(body.Rbrace, "\n")
	}
}

// getOrFail returns statements that read the object, or end the attempt with an error, and then go on.
func (r *rewrite) getOrFail(get getter, at inspector.Cursor, then string) string {
	isOriginal := r.object.text != r.sent.text && kube.IsUnstructured(r.object.typ) // which is copied so that it stays as it is
	inPlace := r.origin.read != nil || !r.isConcrete() && !r.replaces && !isOriginal || r.IsAssertion()
	if get.readsInto() && inPlace && kube.GetReplacesTarget(r.b.Version(kube.RuntimeModule)) {
		return r.mustSucceed(at, get.start+r.object.pointer()+get.end) + r.sameUID(r.object, at) + then
	}
	latest, call, text := r.latest(get, at)
	if get.readsInto() {
		text += r.mustSucceed(at, call)
	} else {
		err := "err"
		if r.IsAssertion() {
			stmt.Redeclare(r.b, r.info, r.Stmts, []string{err})
		} else {
			err = r.b.Name(at, "getErr", "readErr")
		}
		text = fmt.Sprintf("%s, %s := %s\n%s", latest.text, err, call, r.mustBeNil(at, err))
	}
	return text + r.sameUID(latest, at) + r.adopt(latest, get.readsInto()) + then
}

// getIfPossible returns statements that read the object and then go on. If the
// read fails, the next attempt meets another conflict, and they run again.
func (r *rewrite) getIfPossible(get getter, at inspector.Cursor, then string) string {
	latest, call, declaration := r.latest(get, at)
	results, same := "err", ""
	if !get.readsInto() {
		results = latest.text + ", err"
	}
	if r.origin.read == nil && !r.replaces {
		same = " && " + latest.meta("UID") + " == " + r.object.meta("UID")
	}
	return fmt.Sprintf("%sif %s := %s; err == nil%s {\n%s%s}", declaration, results, call, same, r.adopt(latest, get.readsInto()), then)
}

// isConcrete reports whether an empty object of the kind can be written down.
func (r *rewrite) isConcrete() bool {
	_, generic := types.Unalias(r.object.typ).(*types.TypeParam)
	return gotype.IsStruct(gotype.Deref(r.object.typ)) && !generic && !kube.IsUnstructured(r.object.typ)
}

// latest returns a new variable for the object that is read, the call, and the declaration that it needs.
func (r *rewrite) latest(get getter, at inspector.Cursor) (o object, call, declaration string) {
	o = object{text: r.b.Name(at, "latest", "fresh"), typ: r.object.typ}
	if !o.isPointer() {
		o.typ = types.NewPointer(o.typ)
	}
	switch {
	case !get.readsInto():
		return o, get.start, ""
	case r.isConcrete():
		declaration = "&" + r.b.Zero(at, gotype.Deref(o.typ))
	case kube.IsUnstructured(o.typ):
		declaration = r.object.text + ".DeepCopy()" // which has its kind
	default:
		r.withhold(noWayOut, r.object.text)
	}
	return o, get.start + o.text + get.end, o.text + " := " + declaration + "\n"
}

// sameUID returns a guard against another object of the same name. A function
// that gets by name all that it sends needs none, nor a test, nor one whose author has a guard.
func (r *rewrite) sameUID(fresh object, at inspector.Cursor) string {
	hasGuard := slices.ContainsFunc(r.Pkg.Of(r.Stmts...).Loads, func(p access.Path) bool { return effects.Metadata(p) == uidField })
	unsent := r.own != nil && r.leadsToWrite(r.own) && r.own.into == r.source(r.sent).place.Var && r.Form != attempt.SecondWrite
	if r.origin.read != nil || r.literal() != nil || hasGuard || unsent || r.replaces || r.IsAssertion() {
		return ""
	}
	if !edit.ReturnsError(r.info, at) {
		r.unsafe(namesake, r.object.text)
		return ""
	}
	uid := r.object.meta("UID")
	if fresh.text == r.object.text {
		name := r.b.Name(r.anchor, "uid")
		r.b.InsertBefore(r.anchor, name+" := "+uid)
		uid = name
	}
	return fmt.Sprintf("if %s != %s {\n%s\n}\n", fresh.meta("UID"), uid, r.giveUp(at, fresh, recreated))
}

// adopt returns the statement that puts a fresh object in the place of the old.
// Where a client leaves its reply in the object, whoever holds that must still see it.
func (r *rewrite) adopt(fresh object, inPlace bool) string {
	if r.replaces {
		return r.object.setMeta(versionField, fresh.meta(versionField)) + "\n"
	}
	if r.carried != "" {
		return fmt.Sprintf("%s.%s = %s.%[2]s\n", fresh.text, r.carried, r.object.text) + r.replace(fresh, inPlace)
	}
	return r.replace(fresh, inPlace)
}

func (r *rewrite) replace(fresh object, inPlace bool) string {
	value := fresh.text
	if fresh.isPointer() {
		value = "*" + value
	}
	switch {
	case !r.object.isPointer():
		return r.object.text + " = " + value + "\n"
	case inPlace && r.object.text == r.sent.text && r.isBorrowed() && gotype.IsStruct(gotype.Deref(r.object.typ)):
		return "*" + r.object.text + " = " + value + "\n"
	}
	return r.object.text + " = " + fresh.pointer() + "\n"
}

// isBorrowed reports whether other code may hold the object. A read that fills it does not change that.
func (r *rewrite) isBorrowed() bool {
	fills := r.origin.read != nil && r.origin.read.target != nil
	return !r.origin.at.Valid() || fills && (r.object.place.Var.Kind() != types.LocalVar || len(r.Pkg.Names(r.anchor, r.object.place)) > 1)
}

// keepResult keeps the empty result of a failed write out of the object's
// variable, and reports whether it had to:
//
//	updated, err := pods.Update(ctx, pod, opts)
//	if err == nil {
//		pod = updated
//	}
func (r *rewrite) keepResult() bool {
	c := r.Write.Parent()
	assign, ok := c.Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 2 || r.b.Text(assign.Lhs[0]) != r.sent.text || r.losesUpdate() || stmt.Declares(r.sent.place.Var, r.Stmts...) {
		return false
	}
	err := stmt.ErrorOf(r.info, assign)
	if err == nil || stmt.Var(r.info, assign.Lhs[0]) != r.sent.place.Var && r.sent.isVariable() {
		return false
	}
	updated := r.b.Name(c, "updated", "stored")
	r.b.Replace(assign.Lhs[0], updated)
	topLevel := slices.Contains(r.Stmts, stmt.Holding(c))
	if topLevel && r.Form == attempt.Closure && (!r.neededOutside(err, nil) || stmt.Declares(err, r.Repeater)) || stmt.Declares(err, stmt.Before(stmt.Holding(c))...) {
		r.b.Replace(edit.Operator(assign), ":=")
	} else if assign.Tok == token.ASSIGN {
		r.b.InsertBefore(stmt.Holding(c), "var "+updated+" "+r.b.Type(c, r.sent.typ))
	}
	if success := r.successBranch(c, err); success != nil {
		r.b.Prepend(success, r.sent.text+" = "+updated)
	} else if !stmt.InsertAfter(r.b, r.info, c, fmt.Sprintf("if %s == nil {\n%s = %s\n}", err.Name(), r.sent.text, updated)) {
		r.withhold(entangled, r.sent.text)
	}
	return true
}

// successBranch returns the body of an `if err == nil` that follows an assignment at once, or nil.
func (r *rewrite) successBranch(c inspector.Cursor, err *types.Var) *ast.BlockStmt {
	next := c.Parent()
	if stmt.Listed(c) {
		next = stmt.Following(c)
	}
	s, ok := next.Node().(*ast.IfStmt)
	if !ok || stmt.Listed(c) && (s.Init != nil || next.Parent() != c.Parent()) || !stmt.IsNilTest(r.info, s.Cond, err) {
		return nil
	}
	return s.Body
}
