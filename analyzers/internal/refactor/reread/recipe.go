package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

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

// A step is a statement before the retry with the guards of its error, or an
// expression that decides whether the retry runs.
type step struct {
	nodes []inspector.Cursor
	effects.Effect
	role role
}

// A role is what a step has to do with the object.
type role int

const (
	aside  role = iota // nothing
	recipe             // it changes the object or depends on its content, and so runs again for each read
	work               // it depends on the content, but acts on the world, and so stays
)

// repeatable are the classes that a recipe may have in a safe fix.
const repeatable = effects.Log | effects.Read | effects.Exit

func (s *step) first() inspector.Cursor { return s.nodes[0] }

func isCondition(c inspector.Cursor) bool { return c.ParentEdgeKind() == edge.IfStmt_Cond }

func (r *rewrite) exits(s *step) (exits []inspector.Cursor) {
	for _, c := range s.nodes {
		exits = append(exits, stmt.Exits(r.info, c)...)
	}
	return exits
}

// recipe returns the code of the recipe.
func (r *rewrite) recipe() []inspector.Cursor { return recipeIn(r.region) }

func recipeIn(steps []*step) []inspector.Cursor {
	return nodesOf(slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.role != recipe }))
}

func nodesOf(steps []*step) (nodes []inspector.Cursor) {
	for _, s := range steps {
		nodes = append(nodes, s.nodes...)
	}
	return nodes
}

func (r *rewrite) stepOf(nodes ...inspector.Cursor) *step {
	return &step{nodes: nodes, Effect: r.Pkg.Of(nodes...)}
}

func (s *step) stores(v *types.Var) bool {
	return slices.ContainsFunc(s.Stores, func(p access.Path) bool { return p.Var == v })
}

func (s *step) defers() bool { return slices.ContainsFunc(s.nodes, stmt.Has[*ast.DeferStmt]) }

// checkRecipe proves that the recipe may run again on a newer object, and that nothing else need.
func (r *rewrite) checkRecipe() bool {
	if !r.checkChanges() {
		return false
	}
	for i, s := range r.region {
		switch s.role {
		case recipe:
			if !r.checkRepeatable(s) || !r.checkOperands(s, r.region[i+1:]) {
				return false
			}
		case work:
			if !r.checkWork(s, r.region[:i], r.region[i+1:]) {
				return false
			}
		}
		if what := s.Beyond(^(effects.Write | effects.Wait | effects.Unknown)); what != "" && s.role != recipe && r.losesUpdate() {
			r.unsafe(restores, r.object.text, what)
		}
	}
	if r.origin.read != nil && !r.checkRead(r.origin.read) {
		return false
	}
	if p, ok := r.changesInSomeRounds(); ok {
		return r.withhold(notEveryRound, r.object.text, effects.Describe(p))
	}
	if r.claimsGeneration() {
		r.unsafe(newGeneration, r.object.text)
	}
	if r.isShared() {
		r.unsafe(earlierRounds, r.object.text)
	}
	if (r.OutlastsOtherErrors() || r.MayFailAfterStoring()) && !r.idempotent(slices.Concat(r.recipe(), r.BeforeWrite())) {
		if r.countsTwice() {
			return r.withhold(countsTwice, r.object.text)
		}
		r.unsafe(lostReply)
	}
	return true
}

// changesInSomeRounds returns what decides whether the attempt makes a change, and differs from one round to the next.
func (r *rewrite) changesInSomeRounds() (access.Path, bool) {
	failed := r.Failed()
	if failed.Has(effects.Unknown) {
		return access.Path{}, false
	}
	varying := slices.DeleteFunc(append(failed.Besides(r.object.place.Var).Outside(r.Stmts...), r.Head().Stores...), func(p access.Path) bool {
		return p.Var == nil || kube.IsError(p.Var.Type()) || kube.IsObject(p.Var.Type())
	})
	for _, c := range r.BeforeWrite() {
		e := r.Pkg.Of(c)
		if _, varies := effects.Overlap(e.Loads, varying); varies && r.object.isAmong(e.Stores) && !e.Has(effects.Read) {
			head := r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool { _, decides := i.(*ir.Branch); return decides && effects.In(i, c) })
			if p, ok := effects.Overlap(head.Loads, varying); ok {
				return p, true
			}
		}
	}
	return access.Path{}, false
}

// checkRead proves that the function's own read gives the object that is sent when it runs again, and does nothing else.
func (r *rewrite) checkRead(rd *read) bool {
	renames := func(p access.Path) bool { return p.Overlaps(r.object.place) && effects.IsIdentity(p) }
	if slices.ContainsFunc(r.region, func(s *step) bool { return s.role != recipe && slices.ContainsFunc(s.Stores, renames) }) {
		return r.withhold(usedOnTheWay, r.object.text)
	}
	e := r.Pkg.Of(rd.call)
	if e.Has(effects.Unknown) {
		r.unsafe(repeated, e.Beyond(repeatable))
	}
	if e.Has(effects.Unknown) || r.own != nil { // an attempt's own read runs in its place
		return true
	}
	// A getter may give another object next time if it moves a cursor, searches, or has a fallback.
	if what := e.Besides(rd.into).Lasting(repeatable, rd.call); what != "" {
		r.unsafe(repeated, what)
	} else if !slices.Equal(requests(r.Pkg.Call(rd.call).Site, map[*callgraph.Func]bool{}), []kube.Verb{kube.Get}) || r.calls(rd.call, func(e *kube.Entry) bool { return e.Clock != 0 }) {
		r.unsafe(sameObject, e.Beyond(0))
	}
	return true
}

// calls reports whether c calls a library function that matches.
func (r *rewrite) calls(c inspector.Cursor, matches func(*kube.Entry) bool) bool {
	for _, call := range stmt.Own[*ast.CallExpr](c) {
		if matches(r.Pkg.Entry(call)) {
			return true
		}
	}
	return false
}

// claimsGeneration reports whether the recipe reads the generation, as a status does
// that says which one it is about, while other work for that may not be redone.
func (r *rewrite) claimsGeneration() bool {
	otherWork := r.origin.read == nil || slices.ContainsFunc(r.region, func(s *step) bool { return s.role == aside && s.Has(^effects.Log) })
	return otherWork && slices.ContainsFunc(r.Pkg.Of(r.recipe()...).Loads, func(p access.Path) bool { return effects.Metadata(p) == "Generation" })
}

// checkChanges makes sure that all that is sent will be on the newer object too.
func (r *rewrite) checkChanges() bool {
	changes := func(c inspector.Cursor) bool {
		stores := r.Pkg.Of(c).Stores
		return (r.object.isAmong(stores) || r.sent.isAmong(stores)) && r.readIn(c) == nil && !r.setsVersion(c)
	}
	steps := r.recipe()
	if slices.ContainsFunc(steps, r.setsVersion) {
		return r.withhold(versionSet, r.object.text)
	}
	if (r.origin.read == nil || r.losesUpdate()) && r.literal() == nil && !slices.ContainsFunc(slices.Concat(steps, r.BeforeWrite()), changes) {
		return r.checkCallers(r.object.place.Var) && r.withhold(noChange, r.object.text)
	}
	held := r.Pkg.Names(r.Write, access.Path{Var: r.sent.place.Var, Steps: access.Beyond})
	for _, p := range r.Pkg.Of(r.Write).Loads {
		if r.isOlderCopy(p) && !slices.ContainsFunc(held, p.Overlaps) {
			return r.withhold(otherBase, "`"+p.Var.Name()+"`", r.object.text)
		}
	}
	if r.origin.read != nil || r.literal() != nil {
		return true
	}
	given := r.object.place.Var
	if r.origin.older != nil {
		given = r.origin.older
	}
	captured := !stmt.Declares(r.object.place.Var, r.Pkg.Around(r.anchor).Source.Cursor)
	if r.own == nil || r.own.into != r.object.place.Var || captured { // or else they are lost already
		r.unsafe(unseenChanges, r.object.text)
	}
	return r.checkCallers(given)
}

// setsVersion reports whether a statement gives an object a resourceVersion.
func (r *rewrite) setsVersion(c inspector.Cursor) bool {
	return r.calls(c, func(e *kube.Entry) bool { return e.Accessor.Sets && e.Accessor.Field == versionField }) ||
		slices.ContainsFunc(r.Pkg.Of(c).Stores, func(p access.Path) bool { return effects.Metadata(p) == versionField })
}

const (
	versionField = "ResourceVersion"
	uidField     = "UID"
)

// isOlderCopy reports whether a place is content of another object of the same kind, which no attempt renews.
func (r *rewrite) isOlderCopy(p access.Path) bool {
	if p.Var == nil || p.Var == r.object.place.Var || p.Var == r.sent.place.Var || !r.object.sameKind(p.Var.Type()) {
		return false
	}
	content := objectIn(p.Var).isAmong([]access.Path{p})
	return content && !stmt.Declares(p.Var, slices.Concat(r.recipe(), r.Stmts)...) &&
		!slices.ContainsFunc(r.Pkg.Names(r.Write, r.object.place), p.Overlaps)
}

func (r *rewrite) checkRepeatable(s *step) bool {
	if s.defers() {
		return r.withhold(notRepeatable, "the deferred call")
	}
	if s.Has(effects.Unknown) && !s.Has(^(repeatable | effects.Unknown)) && !r.takesContext(s) && s.Calls() {
		r.unsafe(repeated, s.Beyond(repeatable))
		return true
	}
	if what := s.Beyond(repeatable); what != "" {
		return r.withhold(notRepeatable, what)
	}
	if s.Has(effects.Record) && len(r.exits(s)) == 0 {
		r.unsafe(repeated, s.Beyond(^effects.Record))
	}
	for _, p := range s.Besides(r.object.place.Var).Outside(r.recipe()...) {
		if p.Var == nil || !kube.IsError(p.Var.Type()) {
			return r.withhold(notRepeatable, "the change to "+effects.Describe(p))
		}
	}
	// A new read does not undo a change to a map or a pointer that the object has only borrowed.
	for _, p := range s.Outside(r.recipe()...) {
		if p.Var != nil && !kube.IsError(p.Var.Type()) && !r.object.sameKind(p.Var.Type()) && r.origin.read != nil && !r.idempotent(s.nodes) {
			r.unsafe(repeated, "the change to "+effects.Describe(p))
		}
	}
	for _, p := range s.Loads {
		if !r.isOlderCopy(p) || r.isDesired(p.Var) {
			continue
		}
		if r.copiesCollection(s, p.Var) || r.copiedFrom(stmt.Head(s.first()), r.object.place.Var) == p.Var { // a fresh resourceVersion would make that a lost update
			return r.withhold(otherBase, "`"+p.Var.Name()+"`", r.object.text)
		}
		r.unsafe(olderCopy, p.Var.Name())
	}
	return true
}

// copiesCollection reports whether a step takes a whole map or list from v.
func (r *rewrite) copiesCollection(s *step, v *types.Var) bool {
	for c, assign := range stmt.Own[*ast.AssignStmt](s.first()) {
		if value := assign.Rhs[0]; gotype.Elem(r.info.TypeOf(value)) != nil && stmt.Mentions(r.info, v, c.Child(value)) {
			return true
		}
	}
	return false
}

// takesContext reports whether a step hands on a context, as code does that talks to a server.
func (r *rewrite) takesContext(s *step) bool {
	return slices.ContainsFunc(s.Loads, func(p access.Path) bool { return p.Var != nil && kube.IsContext(p.Var.Type()) })
}

// checkOperands proves that what a step loads is the same when it runs again.
func (r *rewrite) checkOperands(s *step, later []*step) bool {
	operands := slices.DeleteFunc(slices.Clone(s.Loads), func(p access.Path) bool {
		return p.Var == nil || kube.IsError(p.Var.Type()) && !r.isOperand(p.Var, s) || p.Var == r.object.place.Var || stmt.Declares(p.Var, r.recipe()...) ||
			slices.ContainsFunc(r.Pkg.Names(s.first(), r.object.place), p.Overlaps)
	})
	others := []*step{{Effect: r.betweenAttempts()}}
	for _, other := range append(others, later...) {
		if other.role == recipe {
			continue
		}
		if other.nodes != nil && len(operands) > 0 && other.Has(effects.Release) && !other.defers() {
			return r.withhold(changeLocked, r.object.text)
		}
		if p, ok := effects.Overlap(operands, other.Stores); ok && other.Has(effects.Unknown) {
			r.unsafe(operandMayAlter, effects.Describe(p))
		} else if ok {
			return r.withhold(operandChanges, effects.Describe(p), r.object.text)
		}
	}
	return true
}

// isOperand reports whether a step looks at an error from which a new read makes no difference.
func (r *rewrite) isOperand(err *types.Var, s *step) bool {
	return slices.Contains(stmt.FreeErrors(r.info, s.nodes...), err) && err != r.readError() && !r.needsError(s, r.region[:slices.Index(r.region, s)])
}

// betweenAttempts returns the effect of all that may run from the start of one attempt to that of the next.
func (r *rewrite) betweenAttempts() effects.Effect {
	before, t := r.BeforeWrite(), r.After(effects.Conflict)
	return r.Pkg.OfInstrs(r.Func, func(i ir.Instr) bool {
		return effects.In(i, before...) || t.Reaches(i) && i.Syntax().Pos() < r.Stmts[len(r.Stmts)-1].Node().End()
	})
}

// checkWork looks at a step that uses the object and is not repeated.
func (r *rewrite) checkWork(s *step, earlier, later []*step) bool {
	what := s.Beyond(effects.Log | effects.Exit)
	changes := func(steps []*step) []access.Path {
		stores := r.Pkg.Of(recipeIn(steps)...).Stores
		return slices.DeleteFunc(stores, func(p access.Path) bool { return !p.Overlaps(r.object.place) })
	}
	parts := slices.DeleteFunc(slices.Clone(s.Loads), func(p access.Path) bool { return strings.Trim(string(p.Steps), "*&~") == "" })
	_, sendsChange := effects.Overlap(s.Loads, changes(earlier))
	_, savesPart := effects.Overlap(parts, changes(later))
	if s.Has(effects.Write) && (sendsChange || savesPart) {
		return r.withhold(workInBetween, what, r.object.text)
	}
	if what != "" {
		r.unsafe(notRepeated, what, r.object.text)
	} else if s.defers() && s.Lasting(effects.Print, s.nodes...) != "" {
		r.unsafe(noLongerChanged, r.object.text)
	}
	return true
}
