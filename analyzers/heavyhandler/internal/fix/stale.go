package fix

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// testsNeed returns the read of an object whose field the handler tests and r
// sets. Were that left behind, every event would pass the test until r has run:
//
//	job := c.jobOf(pod)
//	if job.Status.Phase == Pending {
//		c.setPhase(job.Name, Started)
//	}
func (x *fixer) testsNeed(r *region) (needs []inspector.Cursor) {
	set := map[types.Object]bool{}
	for _, site := range x.sitesIn(r) {
		if at, ok := r.f.Cursor.FindNode(site.Node); ok && writes(site) {
			x.noteFieldsSet(at, set, map[*callgraph.Func]bool{})
		}
	}
	for c, test := range stmt.Own[*ast.IfStmt](r.f.Cursor.Child(r.f.Body)) {
		if test.Pos() >= r.Pos() || !within(r, test) && len(stmt.Exits(x.Info, c)) == 0 {
			continue
		}
		for id, v := range stmt.Vars(x.Info, c.Child(test.Cond)) {
			path := id.Parent()
			for nameIn(path.Node()) != nil && !set[x.Info.Uses[nameIn(path.Node())]] {
				path = path.Parent()
			}
			if name, ok := r.f.Cursor.FindByPos(v.Pos(), v.Pos()+1); ok && nameIn(path.Node()) != nil && x.isLookedUp(v) {
				needs = append(needs, name)
			}
		}
	}
	return needs
}

// noteFieldsSet adds the fields that the code at c assigns, or the package's functions that it calls.
func (x *fixer) noteFieldsSet(c inspector.Cursor, set map[types.Object]bool, seen map[*callgraph.Func]bool) {
	for target := range stmt.Targets(c) {
		if field, ok := target.(*ast.SelectorExpr); ok {
			set[x.Info.Uses[field.Sel]] = true
		}
	}
	for e := range c.Preorder((*ast.CallExpr)(nil)) {
		if call := x.callOf(e.Node()); call != nil && call.Only() != nil && !seen[call.Only()] {
			seen[call.Only()] = true
			x.noteFieldsSet(call.Only().Cursor, set, seen)
		}
	}
}

// isLookedUp reports whether v is an object that its function reads. That of an event is no fresher for being tested later.
func (x *fixer) isLookedUp(v *types.Var) bool {
	return v.Kind() == types.LocalVar && kube.IsObject(v.Type()) && !slices.ContainsFunc(x.Stores(v), func(store callgraph.Store) bool {
		if call := x.callOf(store.Value); call != nil {
			return kube.Lookup(call.Callee).Copy == kube.Deep
		}
		_, isAddress := store.Value.(*ast.UnaryExpr)
		_, isLiteral := store.Value.(*ast.CompositeLit)
		return !isAddress && !isLiteral
	})
}

// lifetimesNeed returns the definitions of the values in r that would not last: a request
// keeps a context that ends with the handler, and the first try uses up a reader.
func (x *fixer) lifetimesNeed(r *region) (needs []inspector.Cursor) {
	for _, v := range x.givenTo(r) {
		for _, store := range x.Stores(v) {
			if store.Value == nil || !mayExpire(v.Type()) {
				continue
			}
			if at, ok := r.f.Cursor.FindNode(store.Value); ok {
				needs = append(needs, at)
			}
		}
	}
	return needs
}

func mayExpire(t types.Type) bool {
	read, _, _ := types.LookupFieldOrMethod(t, true, nil, "Read")
	fields, isStruct := gotype.Deref(t).Underlying().(*types.Struct)
	return read != nil || isStruct && slices.ContainsFunc(slices.Collect(fields.Fields()), isContext)
}

func isContext(v *types.Var) bool { return kube.IsContext(v.Type()) }
