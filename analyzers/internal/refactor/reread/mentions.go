package reread

import (
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

var (
	identity = []string{"Name", "Namespace", "UID", "Kind", "APIVersion", "GroupVersionKind", "ObjectKind"}
	keyFuncs = []string{"ObjectKeyFromObject", "MetaNamespaceKeyFunc", "DeletionHandlingMetaNamespaceKeyFunc", "MetaObjectToName"}
)

// fieldAt returns the field or getter that is selected from a mention of an object, or "".
func fieldAt(id inspector.Cursor) string {
	for id.ParentEdgeKind() == edge.SelectorExpr_X {
		id = id.Parent()
		if name := id.Node().(*ast.SelectorExpr).Sel.Name; name != "ObjectMeta" {
			return strings.TrimPrefix(name, "Get")
		}
	}
	return ""
}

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
		if kube.Lookup(c.Callee).Reports() || c.Callee != nil && slices.Contains(keyFuncs, c.Callee.Name()) {
			return true
		}
		e := &effects{}
		if j.addCall(e, c); len(e.changed) > 0 || e.risk == once {
			break
		}
	}
	test, ok := id.Parent().Node().(*ast.BinaryExpr)
	return ok && stmt.IsNil(j.info, test.Y) || slices.Contains(identity, fieldAt(id))
}

// depends reports whether c uses the object's content or a derived local.
func (j *job) depends(c inspector.Cursor) bool {
	for id, v := range stmt.Vars(j.info, c) {
		if !within(id, j.dropped) && (j.derived[v] || v == j.root && !j.identifies(id)) {
			return true
		}
	}
	return false
}

// looks reports whether c depends on the object, or shows a part of its content to people.
func (j *job) looks(c inspector.Cursor) bool {
	for id, v := range stmt.Vars(j.info, c) {
		if field := fieldAt(id); v == j.root && field != "" && !slices.Contains(identity, field) && !within(id, j.dropped) {
			return true
		}
	}
	return j.depends(c)
}

// reports returns the call of a statement that only logs or records an event, or nil.
func (j *job) reports(c inspector.Cursor) *callgraph.Call {
	_, alone := c.Node().(*ast.ExprStmt)
	if call, e := j.callOf(c), j.effectsOf(c); alone && call != nil && kube.Lookup(call.Callee).Reports() && e.risk != once && len(e.changed) == 0 {
		return call
	}
	return nil
}

// logs reports whether c is a log line, which may as well be written on each attempt.
func (j *job) logs(c inspector.Cursor) bool {
	call := j.reports(c)
	return call != nil && kube.Lookup(call.Callee).Effect != kube.Records && c.Parent() == j.anchor.Parent()
}

// pathAt returns the longest path that begins with the variable at id.
func (j *job) pathAt(id inspector.Cursor) access.Path {
	path, _ := pathOf(j.info, id.Node())
	for ; id.ParentEdgeKind() == edge.SelectorExpr_X; id = id.Parent() {
		longer, ok := pathOf(j.info, id.Parent().Node())
		if !ok {
			break
		}
		path = longer
	}
	return path
}

func overlap(p, q access.Path) bool { return p.Within(q) || q.Within(p) }
