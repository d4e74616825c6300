package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// hasNoAliases reports whether no pointer or closure that was made before the
// read leads into the object afterwards. A change through one would go unseen.
func (j *job) hasNoAliases() bool {
	if !j.source.Valid() {
		return true
	}
	for id, v := range stmt.Vars(j.info, j.fn.Cursor.Child(j.fn.Body)) {
		if v != j.root || id.Node().Pos() >= j.source.Node().Pos() || j.identifies(id) {
			continue
		}
		top := stmt.Holding(id)
		for literal := range id.Enclosing((*ast.FuncLit)(nil)) {
			if j.fn.Cursor.Contains(literal) && literal != j.fn.Cursor {
				top = stmt.Holding(literal)
			}
		}
		for target := range stmt.Targets(top) {
			alias, ok := access.Of(j.info, target)
			if ok && alias.Var != j.root && !kube.IsError(alias.Var.Type()) && stmt.Mentions(j.info, alias.Var, slices.Concat(j.between, j.attempt)...) {
				return false
			}
		}
	}
	return true
}

// renewsBase reports whether a patch will be computed against the fresh object.
// One whose base stays old would conflict, or undo the rival's change.
func (j *job) renewsBase() bool {
	call := j.p.CallAt(j.write.Node().(*ast.CallExpr))
	if op := kube.Lookup(call.Callee).Request; op.Verb != kube.Patch || op.Client != kube.Runtime {
		return true
	}
	for _, v := range stmt.Vars(j.info, j.write.Child(call.Expr.Args[2])) {
		if v != j.root && !j.derived[v] && v.Kind() != types.PackageVar && !stmt.Declares(v, j.attempt...) {
			return false
		}
	}
	return true
}

// accumulates reports whether making the changes twice differs from making them once.
func (j *job) accumulates(nodes []inspector.Cursor, seen map[*callgraph.Func]bool) bool {
	for _, c := range nodes {
		for n := range ast.Preorder(c.Node()) {
			switch n := n.(type) {
			case *ast.IncDecStmt:
				return true
			case *ast.AssignStmt:
				if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
					return true
				}
			case *ast.CallExpr:
				if call := j.p.CallAt(n); call != nil && (kube.Name(call.Callee) == "append" || slices.ContainsFunc(call.List, func(t callgraph.Target) bool {
					first := t.Func != nil && !seen[t.Func]
					seen[t.Func] = true
					return first && j.accumulates([]inspector.Cursor{t.Func.Cursor}, seen)
				})) {
					return true
				}
			}
		}
	}
	return false
}

// sourceDecidesNothing checks the rest of `if err := c.Get(ctx, key, obj); ...`,
// which is not repeated.
func (j *job) sourceDecidesNothing() bool {
	if !j.source.Valid() {
		return true
	}
	for id, v := range stmt.Vars(j.info, j.source) {
		if v != j.root || header(j.source).Contains(id) || j.identifies(id) {
			continue
		}
		// A deletion is never called off.
		sel, ok := id.Parent().Node().(*ast.SelectorExpr)
		if j.unsafe = true; !ok || !strings.HasSuffix(sel.Sel.Name, "DeletionTimestamp") {
			return false
		}
	}
	return true
}

// repeated returns the statements that the attempt will consist of.
func (j *job) repeated() []inspector.Cursor { return slices.Concat(j.moved, j.attempt) }

// keepsIdentity reports whether the object keeps the name and the version that it was read with.
func (j *job) keepsIdentity() bool {
	for _, c := range slices.Concat(j.between, j.attempt) {
		for _, change := range j.effectsOf(c).changed {
			if !slices.Contains(j.copies, change.Var) || j.isDropped(change.at) {
				continue
			}
			switch strings.TrimPrefix(change.Fields, ".ObjectMeta") {
			case ".Name", ".Namespace", ".UID", ".ResourceVersion":
				return false
			case "":
				if change.Fields != "" || change.at < j.write.Node().Pos() {
					return false
				}
			}
		}
	}
	return true
}

func (j *job) isDropped(pos token.Pos) bool {
	return slices.ContainsFunc(j.dropped, func(c inspector.Cursor) bool { return c.Node().Pos() <= pos && pos < c.Node().End() })
}

// keepsOperands reports whether what the changes read is still the same, and as
// safe to read, after the statements that they will now follow.
func (j *job) keepsOperands(repeated map[inspector.Cursor]bool) bool {
	var later []access.Path
	unlocked := false
	for _, c := range slices.Backward(j.between) {
		if !repeated[c] {
			call := j.callOf(c)
			unlocked = unlocked || call != nil && kube.Lookup(call.Callee).Synchronizes() && !strings.HasSuffix(call.Callee.Name(), "Lock")
			later = append(later, j.effectsOf(c).exposed...)
			continue
		}
		for id, v := range stmt.Vars(j.info, c) {
			if path := j.pathAt(id); v != j.root && slices.ContainsFunc(later, func(p access.Path) bool { return overlap(p, path) }) {
				return false
			}
		}
		if unlocked {
			return false
		}
	}
	return true
}

// locks reports whether c takes a lock that is released without defer.
func (j *job) locks(c inspector.Cursor) bool { return stmt.Takes(j.p, c) }

// takesNothingFromTwins reports whether no map or list comes from another
// object of the same type, which may be an older version of this one.
func (j *job) takesNothingFromTwins() bool {
	for _, c := range slices.Concat(j.replayed, j.repeated()) {
		for id, v := range stmt.Vars(j.info, c) {
			if v == j.root || j.derived[v] || stmt.Declares(v, j.attempt...) || j.identifies(id) || id.ParentEdgeKind() == edge.AssignStmt_Lhs ||
				id.Node().Pos() > j.write.Node().Pos() || !types.Identical(gotype.Deref(v.Type()), gotype.Deref(j.root.Type())) {
				continue
			}
			if j.unsafe = true; j.leadsToCollection(id) {
				return false
			}
		}
	}
	return true
}

// leadsToCollection reports whether id begins an expression like obj.Spec.Taints or obj.GetLabels().
func (j *job) leadsToCollection(id inspector.Cursor) bool {
	for id.ParentEdgeKind() == edge.SelectorExpr_X || id.ParentEdgeKind() == edge.CallExpr_Fun {
		id = id.Parent()
	}
	return isCollection(j.info.TypeOf(id.Node().(ast.Expr))) && id.ParentEdgeKind() != edge.IndexExpr_X
}

func isCollection(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Map, *types.Slice:
		return true
	}
	return false
}

// changesInSight reports whether the function shows what it writes the object for.
func (j *job) changesInSight() bool {
	if j.read != nil {
		return true
	}
	for _, c := range slices.Concat(j.replayed, j.repeated()) {
		for _, change := range j.effectsOf(c).changed {
			if (j.derived[change.Var] || slices.Contains(j.copies, change.Var)) && change.at < j.write.Node().Pos() && !j.isDropped(change.at) {
				return true
			}
		}
	}
	return false
}
