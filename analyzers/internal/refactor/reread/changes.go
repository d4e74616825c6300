package reread

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// changes is what has to be done again for an object that was read again.
type changes struct {
	// derived are the locals whose values depend on the object's content.
	derived map[*types.Var]bool
	// replayed stay where they are, and are copied for each fresh object. Among
	// them are the conditions around the retry. moved come after them, and go
	// into the attempt.
	replayed, moved []inspector.Cursor
	// work is done once, for the object as it was first read; see [job.isWork].
	work []inspector.Cursor
	// postponed is the exit that is taken after the retry, if any.
	postponed inspector.Cursor
	unsafe    bool
}

// maxCopied is how many statements a fix may duplicate before it gets ugly.
const maxCopied = 8

// findChanges sorts out the statements between the object's source and the retry.
func (j *job) findChanges() bool {
	j.derived, j.unsafe = map[*types.Var]bool{}, j.unsafe || j.read == nil
	dependent := j.dependents()
	for v := range j.derived {
		if !stmt.Declares(v, j.between...) {
			return false // each attempt would add to it
		}
	}
	j.findMoved(dependent)
	copied := 0
	for _, c := range j.between {
		if !dependent[c] {
			if j.reports(c) == nil && j.depends(j.replayedPart(c)) && !j.copiesItself(c) {
				j.work = append(j.work, c)
			}
			continue
		}
		if slices.Contains(j.moved, c) {
			j.unsafe = j.unsafe || j.effectsOf(c).risk != repeatable
			continue
		}
		if !j.replayable(c) {
			return false
		}
		j.unsafe = j.unsafe || j.effectsOf(j.replayedPart(c)).risk != repeatable
		j.replayed = append(j.replayed, c)
		for range stmt.Own[ast.Stmt](j.replayedPart(c)) {
			copied++
		}
	}
	return copied <= maxCopied && j.workStaysValid() && j.hasNoAliases() && j.renewsBase() && j.sourceDecidesNothing() && j.keepsIdentity() &&
		j.keepsOperands(dependent) && j.takesNothingFromTwins() && (j.runner == j.anchor || !j.depends(j.runner))
}

// dependents returns the statements that have to be repeated, with the tests
// of their errors, and fills in the derived locals.
func (j *job) dependents() map[inspector.Cursor]bool {
	dependent := map[inspector.Cursor]bool{}
	for known := -1; known != len(j.derived); {
		known = len(j.derived)
		var err *types.Var // set by the last dependent statement
		first := true
		for _, c := range j.between {
			tests := err != nil && stmt.Mentions(j.info, err, c) && !stmt.Assigns(j.info, err, header(c))
			if err != nil && stmt.Assigns(j.info, err, c) {
				err = nil
			}
			// A fresh object needs no copy, unless the copy parts it from an alias.
			if !tests && (!j.depends(j.replayedPart(c)) || first && j.copiesItself(c) || j.reports(c) != nil || j.isWork(c)) {
				continue
			}
			if first = false; !dependent[c] {
				dependent[c] = true
				j.derive(c)
			}
			if own := stmt.ErrorOf(j.info, c.Node()); own != nil {
				err = own
			}
		}
	}
	return dependent
}

// derive notes the variables that a dependent statement writes.
func (j *job) derive(c inspector.Cursor) {
	e := j.effectsOf(c)
	written := e.assigned
	for _, change := range e.changed {
		written = append(written, change.Var)
	}
	for _, path := range e.exposed {
		v := path.Var
		if _, isMap := v.Type().Underlying().(*types.Map); isMap && v.Kind() == types.LocalVar || stmt.Declares(v, j.between...) && !reachesOut(v.Type()) {
			written = append(written, v)
		}
	}
	for _, v := range written {
		if v != j.root && !kube.IsError(v.Type()) {
			j.derived[v] = true
		}
	}
}

// findMoved walks back from the retry, and moves the dependent statements, and
// the log lines among them, until it meets one that must see the object first.
func (j *job) findMoved(dependent map[inspector.Cursor]bool) {
	var logs, staying []inspector.Cursor
	for _, c := range slices.Backward(j.between) {
		switch {
		case dependent[c] && j.movable(c, slices.Concat(logs, j.moved), staying):
			j.moved, logs = slices.Concat([]inspector.Cursor{c}, logs, j.moved), nil
		case !dependent[c] && j.logs(c):
			logs = slices.Insert(logs, 0, c)
		case dependent[c], j.looks(c):
			// The test of an error stays with the statement that sets it.
			if err := stmt.ErrorOf(j.info, c.Node()); err != nil && len(j.moved) > 0 && j.tests(j.moved[0], err) {
				j.moved = j.moved[1:]
			}
			return
		default:
			staying = append(staying, c)
		}
	}
}

// movable reports whether c can go into the attempt, along with the statements
// that move and past those that stay.
func (j *job) movable(c inspector.Cursor, moving, staying []inspector.Cursor) bool {
	if c.Parent() != j.anchor.Parent() || !stmt.Listed(c) || j.effectsOf(c).risk == once {
		return false
	}
	for _, declared := range j.definedBy(c) {
		for id, v := range stmt.Vars(j.info, c.Parent()) {
			if v == declared && j.derived[v] && stmt.Declares(v, c) && !c.Contains(id) && !j.inAttempt(id) && !within(id, moving) {
				return false // the code after the retry needs it
			}
		}
	}
	exits := stmt.Exits(j.info, c)
	if len(exits) > 0 && slices.ContainsFunc(staying, j.acts) {
		return false // they would run although c returns
	}
	return !slices.ContainsFunc(exits, func(exit inspector.Cursor) bool {
		_, ok := j.translate(j.editor.Fix(c), exit)
		return !ok && !j.postponable(exit)
	})
}

// acts reports whether a statement does more than to set up locals.
func (j *job) acts(c inspector.Cursor) bool {
	e := j.effectsOf(c)
	_, isCall := c.Node().(*ast.ExprStmt)
	return isCall || e.risk != repeatable || len(stmt.Exits(j.info, c)) > 0 ||
		slices.ContainsFunc(e.changed, func(c change) bool { return !stmt.Declares(c.Var, j.between...) })
}
