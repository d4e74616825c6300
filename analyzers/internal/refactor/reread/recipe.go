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
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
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

// findRecipe finds the origin of an object, and the steps from there to the retry.
func (r *rewrite) findRecipe(o object) bool {
	r.object, r.origin = r.findOrigin(r.source(o))
	if stmt.Declares(r.object.place.Var, r.Stmts...) && r.literal() == nil {
		return r.withhold(madeInside, r.object.text)
	}
	var nodes []inspector.Cursor
	for c := range stmt.Preceding(r.anchor) {
		if c == r.origin.at || r.origin.read != nil && slices.Contains(r.guarded(r.origin.read), c) {
			break
		}
		if r.replacesObject(c) {
			r.origin.read = nil // what came before is stored, or gone
			break
		}
		// The object is another one in each round of a loop that declares it, or whose element it is.
		if kind := c.ParentEdgeKind(); kind == edge.RangeStmt_X || kind == edge.ForStmt_Cond {
			if !r.object.isVariable() || stmt.Declares(r.object.place.Var, c.Parent()) && !r.origin.at.Valid() {
				break
			}
		}
		nodes = append(nodes, c)
	}
	slices.Reverse(nodes)
	for len(nodes) > 0 {
		unit := withGuards(r.info, nodes[0])
		n := 1
		for n < min(len(unit), len(nodes)) && unit[n] == nodes[n] {
			n++
		}
		r.region, nodes = append(r.region, &step{nodes: nodes[:n], Effect: r.Pkg.Of(nodes[:n]...)}), nodes[n:]
	}
	r.assignRoles()
	for _, c := range r.recipe() {
		if _, isStmt := c.Node().(ast.Stmt); !isStmt && !isCondition(c) {
			return r.withhold(decidedOnce, r.object.text)
		}
	}
	return true
}

// replacesObject reports whether a plain statement puts the server's copy into the
// object and changes it no further, as controller-runtime's Create does.
func (r *rewrite) replacesObject(c inspector.Cursor) bool {
	if s, ok := c.Node().(*ast.IfStmt); ok && s.Init != nil {
		c = c.Child(s.Init)
	}
	_, isCall := c.Node().(*ast.ExprStmt)
	if _, assigns := c.Node().(*ast.AssignStmt); !isCall && !assigns || r.losesUpdate() {
		return false
	}
	e := r.Pkg.Of(c)
	others := slices.DeleteFunc(slices.Clone(e.Stores), func(p access.Path) bool { return p == r.object.place })
	return e.Has(effects.Read|effects.Write) && len(others) < len(e.Stores) && !r.object.isAmong(others)
}

// assignRoles follows the object's content through the variables of the region.
func (r *rewrite) assignRoles() {
	derived, region := map[*types.Var]bool{}, nodesOf(r.region)
	tracked := func(places []access.Path) bool {
		return r.object.isAmong(places) || slices.ContainsFunc(places, func(p access.Path) bool { return derived[p.Var] })
	}
	for found := true; found; {
		found = false
		for _, s := range r.region {
			switch stores := tracked(s.Stores); {
			case s.role == recipe || !stores && !tracked(s.Loads):
			case !stores && r.actsOnWorld(s):
				s.role = work
			default:
				s.role, found = recipe, true
				for _, p := range s.Stores {
					if p.Var != nil && !kube.IsError(p.Var.Type()) && stmt.Declares(p.Var, region...) {
						derived[p.Var] = true
					}
				}
			}
		}
	}
}

// actsOnWorld reports whether a step does more than compute, log and decide, or is a test's own check.
func (r *rewrite) actsOnWorld(s *step) bool {
	return s.Has(^(effects.Log | effects.Exit)) || s.Has(effects.Record) && len(r.exits(s)) == 0 || s.defers() ||
		r.IsAssertion() && r.assertion(s.first()) != nil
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
	if r.claimsGeneration() {
		r.unsafe(newGeneration, r.object.text)
	}
	if r.OutlastsOtherErrors() && !r.idempotent(slices.Concat(r.recipe(), r.BeforeWrite())) {
		r.unsafe(lostReply)
	}
	return true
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
	if r.Form == attempt.Closure && r.Entry.Valid() && !r.anchor.Contains(r.Entry) {
		for _, c := range stmt.After(r.anchor) {
			if c.Node().End() < r.Entry.Node().Pos() && changes(c) {
				return r.withhold(changeLater, r.object.text)
			}
		}
	}
	steps := r.recipe()
	if slices.ContainsFunc(steps, r.setsVersion) {
		return r.withhold(versionSet, r.object.text)
	}
	if (r.origin.read == nil || r.losesUpdate()) && r.literal() == nil && !slices.ContainsFunc(slices.Concat(steps, r.BeforeWrite()), changes) {
		if caller := r.callerThatChanges(r.object.place.Var); caller != "" {
			return r.withhold(callerChanges, caller, r.object.text)
		}
		return r.withhold(noChange, r.object.text)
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
	if caller := r.callerThatChanges(given); caller != "" {
		return r.withhold(callerChanges, caller, given.Name())
	}
	if r.own == nil || r.own.into != r.object.place.Var { // or else they are lost already
		r.unsafe(unseenChanges, r.object.text)
	}
	return true
}

// setsVersion reports whether a statement gives an object a resourceVersion.
func (r *rewrite) setsVersion(c inspector.Cursor) bool {
	for _, call := range stmt.Own[*ast.CallExpr](c) {
		if a := r.Pkg.Entry(call).Accessor; a.Sets && a.Field == versionField {
			return true
		}
	}
	return slices.ContainsFunc(r.Pkg.Of(c).Stores, func(p access.Path) bool { return effects.Metadata(p) == versionField })
}

const versionField = "ResourceVersion"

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
	own := r.Pkg.Names(s.first(), r.object.place)
	for _, p := range s.Outside(r.recipe()...) {
		if p.Var == nil || !kube.IsError(p.Var.Type()) && p.Var != r.object.place.Var && !slices.ContainsFunc(own, p.Overlaps) {
			return r.withhold(notRepeatable, "the change to "+effects.Describe(p))
		}
	}
	for _, p := range s.Loads {
		if !r.isOlderCopy(p) {
			continue
		}
		if r.copiesCollection(s, p.Var) { // a fresh resourceVersion would make that a lost update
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
		return p.Var == nil || kube.IsError(p.Var.Type()) || p.Var == r.object.place.Var || stmt.Declares(p.Var, r.recipe()...) ||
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
	}
	return true
}
