package cachemutation

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/alias"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A fixer makes the fixes of one package.
type fixer struct {
	pkg          *effects.Package
	editor       *edit.Editor
	tests        *expect.Tests
	declarations map[*callgraph.Func]*declaration
	roles        map[*types.Var]role
	suspects     map[search]suspects
	keepers      map[keeper]bool
	callers      *callgraph.CallerIndex
}

// fix returns the fix for m, or why there is none.
func (x *fixer) fix(m alias.Mutation) (*edit.Fix, string) {
	if kept := m.Origins[0].Kept; kept != nil {
		return nil, fmt.Sprintf("other code may count on what `%s` holds; put a DeepCopy there, or change one", kept.Name())
	}
	if hook := m.Origins[0].Hook; hook != nil {
		return nil, fmt.Sprintf("package %s may count on seeing the change; if so, copy the object there, and otherwise here", hook.Pkg().Name())
	}
	t := x.trailOf(m)
	if t == nil {
		return nil, "no variable here holds the object; copy it in the function that changes it"
	}
	plans, why := t.plans()
	for _, copier := range copiers {
		for _, p := range plans {
			if b := x.editor.Fix(p.before); copier(p, b) {
				p.prove(b)
				p.spareTests(b)
				return b.Done(fmt.Sprintf("Copy %s before it is changed", p.name())), b.Withheld()
			}
		}
	}
	if len(plans) > 0 && why == "" {
		why = fmt.Sprintf("`%s` has no DeepCopy that is sure to work here; copy the object once its type is known", plans[0].name())
	}
	return nil, cmp.Or(why, "no one statement comes after every read and before every change; copy the object wherever it is read")
}

// A trail is the way of one cached object through a declaration.
type trail struct {
	*declaration
	alias.Mutation
	// start are the variables that get the object first, and all are those that may share it.
	start, all []*ir.Var
	// writes has, for each write, the use of the variable through which it goes.
	writes []*use
}

// trailOf returns nil if an origin or a write has no variable.
func (x *fixer) trailOf(m alias.Mutation) *trail {
	f := x.pkg.Enclosing(x.cursor(m.Writes[0].At))
	if f == nil {
		return nil
	}
	t := &trail{declaration: x.declarationOf(f), Mutation: m}
	for _, o := range m.Origins {
		t.start = append(t.start, t.firstHolders(o)...)
	}
	t.all = t.reach(t.start, nil)
	for _, w := range m.Writes {
		var first *use
		for _, v := range t.all {
			for _, u := range t.uses[v] {
				if w.Object != nil && contains(w.Object, u.at) && (first == nil || u.at.Pos() < first.at.Pos()) {
					first = u
				}
			}
		}
		if first == nil {
			return nil
		}
		t.writes = append(t.writes, first)
	}
	return t
}

func (d *declaration) firstHolders(o *alias.Origin) []*ir.Var {
	if o.Param != nil {
		return []*ir.Var{d.Var(o.Param)}
	}
	e, _ := o.At.(*ast.CallExpr)
	for _, f := range d.funcs {
		c := f.CallAt(e)
		if c == nil {
			continue
		}
		if request := kube.Lookup(c.Callee).Request; request.Client == kube.Runtime {
			if root, _ := ir.PathOf(c.Args[request.Object]); variable(root) != nil {
				return []*ir.Var{variable(root)}
			}
		}
		return slices.DeleteFunc(slices.Clone(c.Results), func(v *ir.Var) bool { return !refers(v.Type) })
	}
	return nil
}

// leavesToCallee reports whether the call that makes the writes of m is the
// last that its declaration has to do with the object.
func (x *fixer) leavesToCallee(m alias.Mutation) bool {
	t := x.trailOf(m)
	if t == nil {
		return false
	}
	call := m.Writes[0].At
	inCall := func(u *use) bool { return contains(call, u.at) }
	return !slices.ContainsFunc(t.reach(t.start, inCall), func(v *ir.Var) bool {
		return slices.ContainsFunc(t.uses[v], func(u *use) bool {
			return inCall(u) && t.comesBack(u, call) || !inCall(u) && t.misses(u, call)
		})
	})
}

func (x *fixer) cursor(n ast.Node) inspector.Cursor {
	cur, _ := x.pkg.Root.FindByPos(n.Pos(), n.End())
	return cur
}

// text names the variable of a use.
func (d *declaration) text(u *use) string {
	if e, ok := u.at.(ast.Expr); ok && u.variable.Obj == nil {
		return types.ExprString(e)
	}
	if u.variable.Obj == nil {
		return "the result"
	}
	return u.variable.Obj.Name()
}

func variable(v ir.Value) *ir.Var {
	if local, ok := v.(*ir.Local); ok {
		return local.Var
	}
	return nil
}

func contains(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// repeats reports whether what is inside n may run many times, or later.
func repeats(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
		return true
	}
	return false
}

func isListed(cur inspector.Cursor) bool {
	switch cur.Node().(type) {
	case *ast.CaseClause, *ast.CommClause:
		return false
	}
	return stmt.Listed(cur)
}

func hasGoto(decl inspector.Cursor) bool {
	for cur := range decl.Preorder((*ast.BranchStmt)(nil)) {
		if cur.Node().(*ast.BranchStmt).Tok == token.GOTO {
			return true
		}
	}
	return false
}
