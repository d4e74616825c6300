package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
)

// changes is what has to be done again for an object that was read again.
type changes struct {
	// derived are the locals whose values depend on the object's content.
	derived map[*types.Var]bool
	// moved go into the attempt, in this order.
	moved []inspector.Cursor
	// rechecked are the guards, and the conditions around the retry, that stay
	// where they are and are also put to each fresh object.
	rechecked []inspector.Cursor
	unsafe    bool
}

var identity = []string{"Name", "Namespace", "UID", "Kind", "APIVersion", "GroupVersionKind", "ObjectKind"}

// identifies reports whether a mention of an object would mean the same for any
// version of it: it takes its name, compares it with nil, or logs it.
func (j *job) identifies(id inspector.Cursor) bool {
	for around := range id.Enclosing((*ast.CallExpr)(nil), (*ast.BlockStmt)(nil)) {
		call, ok := around.Node().(*ast.CallExpr)
		if !ok {
			break
		}
		c := j.p.CallAt(call)
		if c == nil {
			continue
		}
		if kube.Reports(c.Callee) || c.Callee != nil && slices.Contains(keyFuncs, c.Callee.Name()) {
			return true
		}
		e := &effects{}
		if j.addCall(e, c); len(e.changed) > 0 || e.risk == once {
			break
		}
	}
	for id.ParentEdgeKind() == edge.SelectorExpr_X {
		id = id.Parent()
		if name := id.Node().(*ast.SelectorExpr).Sel.Name; name != "ObjectMeta" {
			return slices.Contains(identity, strings.TrimPrefix(name, "Get"))
		}
	}
	test, ok := id.Parent().Node().(*ast.BinaryExpr)
	return ok && stmt.IsNil(j.info, test.Y)
}

var keyFuncs = []string{"ObjectKeyFromObject", "MetaNamespaceKeyFunc", "DeletionHandlingMetaNamespaceKeyFunc", "MetaObjectToName"}

// depends reports whether c uses the object's content or a derived local.
func (j *job) depends(c inspector.Cursor) bool {
	for id, v := range stmt.Vars(j.info, c) {
		if !within(id, j.dropped) && (j.derived[v] || v == j.root && !j.identifies(id)) {
			return true
		}
	}
	return false
}

// findChanges sorts out the statements between the object's source and the retry.
func (j *job) findChanges() bool {
	j.derived, j.unsafe = map[*types.Var]bool{}, j.read == nil
	dependent := j.dependents()
	for v := range j.derived {
		if !stmt.Declares(v, j.between...) {
			return false // each attempt would add to it
		}
	}
	for i, c := range j.between {
		if !dependent[c] {
			continue
		}
		risk := j.effectsOf(c).risk
		j.unsafe = j.unsafe || risk != repeatable
		switch {
		case risk != once && j.movable(c, slices.DeleteFunc(slices.Clone(j.between[i:]), func(s inspector.Cursor) bool { return dependent[s] })):
			j.moved = append(j.moved, c)
		case j.recheckable(c):
			j.rechecked = append(j.rechecked, c)
		default:
			return false
		}
	}
	return j.hasNoAliases() && j.renewsBase() && j.sourceDecidesNothing() && j.keepsIdentity() && j.keepsDerivedInside() && j.takesNothingFromTwins() &&
		(j.runner == j.anchor || !j.depends(j.runner))
}

// dependents returns the statements that depend on the object, with the tests
// of their errors, and fills in the derived locals.
func (j *job) dependents() map[inspector.Cursor]bool {
	dependent := map[inspector.Cursor]bool{}
	for known := -1; known != len(j.derived); {
		known = len(j.derived)
		var err *types.Var // set by the last dependent statement
		for _, c := range j.between {
			tests := err != nil && stmt.Mentions(j.info, err, c) && !stmt.Assigns(j.info, err, header(c))
			if err != nil && stmt.Assigns(j.info, err, c) {
				err = nil
			}
			if !tests && (!j.depends(c) || j.copiesItself(c)) {
				continue
			}
			if !dependent[c] {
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
	for _, v := range e.exposed {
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

// movable reports whether c can go into the attempt, past the statements that stay.
func (j *job) movable(c inspector.Cursor, staying []inspector.Cursor) bool {
	if c.Parent() != j.anchor.Parent() || !stmt.Listed(c) {
		return false
	}
	exits := j.exits(c)
	if exits > 0 && slices.ContainsFunc(staying, j.acts) {
		return false // they would run although c returns
	}
	for ret := range stmt.Own[*ast.ReturnStmt](c) {
		if _, ok := j.translate(j.editor.Fix(c), ret); ok || !j.closure {
			exits--
		}
	}
	if guard, ok := c.Node().(*ast.IfStmt); ok && j.closure && exits == 1 {
		success, _ := j.outcomes()
		way, _ := j.exitOf(stmt.Last(guard.Body))
		return way == "continue" && way == success
	}
	return exits == 0
}

// acts reports whether a statement does more than to set up locals.
func (j *job) acts(c inspector.Cursor) bool {
	e := j.effectsOf(c)
	_, isCall := c.Node().(*ast.ExprStmt)
	return isCall || e.risk != repeatable || j.exits(c) > 0 ||
		slices.ContainsFunc(e.changed, func(c change) bool { return !stmt.Declares(c.Var, j.between...) })
}

// recheckable reports whether c is a test of the object as it was read, which
// either leads to the retry or leaves before it.
func (j *job) recheckable(c inspector.Cursor) bool {
	test := c
	if guard, ok := c.Node().(*ast.IfStmt); ok {
		switch stmt.Last(guard.Body).(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			test = c.ChildAt(edge.IfStmt_Cond, -1)
		}
		if guard.Init != nil || guard.Else != nil {
			return false
		}
	}
	if test.ParentEdgeKind() != edge.IfStmt_Cond || j.effectsOf(test).risk == once {
		return false
	}
	for _, v := range stmt.Vars(j.info, test) {
		if j.derived[v] || kube.IsError(v.Type()) {
			return false
		}
	}
	return !slices.ContainsFunc(j.moved, func(m inspector.Cursor) bool { return j.effectsOf(m).changes(j.root) })
}
