package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// findRecipe finds the origin of an object, and the steps from there to the retry.
func (r *rewrite) findRecipe(o object) bool {
	r.object, r.origin = r.findOrigin(r.source(o))
	for original, ok := r.testedOriginal(); ok; original, ok = r.testedOriginal() {
		if r.own != nil && r.own.into == r.object.place.Var { // the new read takes the copy's place, and not the original's
			r.unsafe(olderCopy, original.text)
			break
		}
		r.object, r.origin = r.originBefore(original, r.origin.at)
	}
	if stmt.Declares(r.object.place.Var, r.Stmts...) && r.literal() == nil {
		return r.withhold(madeInside, r.object.text)
	}
	nodes, start := r.sinceOrigin()
	for len(nodes) > 0 {
		unit := withGuards(r.info, nodes[0])
		n := 1
		for n < min(len(unit), len(nodes)) && unit[n] == nodes[n] {
			n++
		}
		r.region, nodes = append(r.region, r.stepOf(nodes[:n]...)), nodes[n:]
	}
	r.assignRoles()
	return r.isStraight() && r.isComplete(start) || r.withhold(usedOnTheWay, r.object.text)
}

// sinceOrigin returns the code that runs for certain between the origin and the retry, and where that begins.
func (r *rewrite) sinceOrigin() (nodes []inspector.Cursor, start token.Pos) {
	for c := range stmt.Preceding(r.anchor) {
		if r.origin.read != nil && (c == r.origin.at || slices.Contains(r.guarded(r.origin.read), c)) {
			return nodes, r.origin.read.assign.Node().End()
		}
		if c == r.origin.at {
			return nodes, c.Node().End()
		}
		if r.replacesObject(c) {
			r.origin.read = nil // what came before is stored, or gone
			return nodes, c.Node().End()
		}
		// The object is another one in each round of a loop that declares it, or whose element it is.
		if kind := c.ParentEdgeKind(); kind == edge.RangeStmt_X || kind == edge.ForStmt_Cond {
			if !r.object.isVariable() || stmt.Declares(r.object.place.Var, c.Parent()) && !r.origin.at.Valid() {
				return nodes, stmt.LoopBody(c.Parent()).Node().Pos()
			}
		}
		nodes = slices.Insert(nodes, 0, c)
	}
	return nodes, token.NoPos
}

// replacesObject reports whether a plain statement puts the server's copy into the
// object and changes it no further, as controller-runtime's Create does.
func (r *rewrite) replacesObject(c inspector.Cursor) bool {
	c = stmt.Head(c)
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
	r.derived = map[*types.Var]bool{}
	region := nodesOf(r.region)
	for found := true; found; {
		found = false
		for i, s := range r.region {
			switch stores := r.isContent(s.Stores); {
			case s.role == recipe || !stores && !r.isContent(s.Loads) && !r.needsError(s, r.region[:i]):
			case !stores && r.actsOnWorld(s):
				s.role = work
			default:
				s.role, found = recipe, true
				for _, p := range s.Stores {
					if p.Var != nil && !kube.IsError(p.Var.Type()) && stmt.Declares(p.Var, region...) {
						r.derived[p.Var] = true
					}
				}
			}
		}
	}
}

// isContent reports whether one of the places may differ after a new read.
// The UID may, where that read goes by name and nothing compares the two.
func (r *rewrite) isContent(places []access.Path) bool {
	return r.object.isAmong(places) || slices.ContainsFunc(places, func(p access.Path) bool {
		return r.derived[p.Var] || r.origin.read != nil && p.Overlaps(r.object.place) && effects.Metadata(p) == uidField
	})
}

// needsError reports whether a step looks at an error that an earlier one of the recipe may have set.
// One variable holds many errors in turn, so they are followed in order.
func (r *rewrite) needsError(s *step, earlier []*step) bool {
	return slices.ContainsFunc(stmt.FreeErrors(r.info, s.nodes...), func(err *types.Var) bool {
		for _, other := range slices.Backward(earlier) {
			if other.role == recipe && other.stores(err) {
				return true
			}
			if stmt.ErrorOf(r.info, stmt.Head(other.first()).Node()) == err {
				break
			}
		}
		return false
	})
}

// actsOnWorld reports whether a step does more than compute, log and decide, or is a test's own check.
func (r *rewrite) actsOnWorld(s *step) bool {
	return s.Has(^(effects.Log | effects.Exit)) || s.Has(effects.Record) && len(r.exits(s)) == 0 || s.defers() ||
		r.IsAssertion() && r.assertion(s.first()) != nil
}

// isStraight reports whether the recipe is statements and the conditions of if
// statements, and no goto leads from one place before the retry to another.
func (r *rewrite) isStraight() bool {
	for _, s := range r.region {
		if _, isStmt := s.first().Node().(ast.Stmt); s.role == recipe && !isStmt && !isCondition(s.first()) {
			return false
		}
		for _, c := range r.exits(s) {
			if jump, ok := c.Node().(*ast.BranchStmt); ok && jump.Tok == token.GOTO && stmt.Target(r.info, c).Node().Pos() < r.Write.Node().Pos() {
				return false
			}
		}
	}
	return true
}

// isComplete proves that the region has all that uses the object's content from
// start to the retry. The region comes from the syntax, and this asks the flow of
// control, so that a construct which the one overlooks withholds the fix.
func (r *rewrite) isComplete(start token.Pos) bool {
	f, entry := r.Pkg.Around(r.anchor), r.anchor
	if r.Form == attempt.Loop {
		entry = r.Body() // its head decides too
	}
	if r.Form == attempt.Closure && r.Entry.Valid() && f.Source.Cursor.Contains(r.Entry) {
		for entry = r.Entry; r.Pkg.Around(entry) != f; {
			entry = stmt.Holding(r.Pkg.Enclosing(entry).Cursor)
		}
	}
	var guards []inspector.Cursor
	succeeds := func(ir.Instr) bool { return true }
	if rd := r.origin.read; rd != nil && r.Pkg.Around(rd.call) == f {
		guards, succeeds = r.guarded(rd), effects.Follow(f, r.Pkg.Call(rd.call), effects.Success, nil).Reaches
	}
	leads, region := r.Pkg.Leading(entry), nodesOf(r.region)
	missed := func(in ...inspector.Cursor) bool {
		e := r.Pkg.OfInstrs(f, func(i ir.Instr) bool {
			if !leads[i] || i.Syntax().End() <= start || effects.In(i, region...) || effects.In(i, guards...) != (in != nil) || !succeeds(i) {
				return false
			}
			c, _ := f.Source.Cursor.FindByPos(i.Syntax().Pos(), i.Syntax().End())
			return !c.Contains(r.Repeater) && !r.isLogLine(r.stepOf(stmt.Holding(c)))
		})
		return r.isContent(e.Loads) || r.isContent(e.Stores)
	}
	r.origin.decides = guards != nil && missed(guards...)
	return !missed()
}

// isShared reports whether the rounds of a loop around the retry all use the object of one read.
func (r *rewrite) isShared() bool {
	if r.origin.read == nil {
		return false
	}
	for loop := range r.anchor.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		return !stmt.LoopBody(loop).Contains(r.origin.at)
	}
	return false
}
