package alias

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A choice is the branch in which a variable gets one of several values:
//
//	if !copied { pod, copied = pod.DeepCopy(), true }
type choice struct {
	branch inspector.Cursor
	// tells are what later code can test to learn whether the branch ran.
	tells []access.Path
	// once says that the branch runs unless it has run before.
	once bool
}

// onlyWhenOwn reports whether a write to places, some shared and some not, may
// well happen only on the paths on which the function has memory of its own.
func (f *frame) onlyWhenOwn(places refs, h how) bool {
	own := slices.IndexFunc(places, func(r ref) bool { return !r.root.foreign() })
	if own < 0 || !contains(f.outermost, h.site.at) {
		return false
	}
	at := f.cursor(h.site.at)
	fromCache := slices.ContainsFunc(places, isCached)
	for _, r := range places[own:] {
		c, copies := f.choiceOf(r.root.node), r.root.kind == copied
		if c == nil || r.root.foreign() {
			continue
		}
		// A caller that may ask for a copy of its own argument knows what it passes.
		callerChooses := copies && !fromCache && slices.ContainsFunc(c.tells, func(p access.Path) bool { return isOption(p.Var) })
		if callerChooses || f.follows(at, c, copies, h) {
			return true
		}
	}
	if p, ok := access.Of(f.info, h.site.object); ok {
		return slices.ContainsFunc(limited(f.pkg.Stores(p.Var)), func(s callgraph.Store) bool {
			c := f.choiceOf(s.Value)
			return c != nil && f.follows(at, c, false, h)
		})
	}
	return false
}

// follows reports whether the write at may depend on the choice. Whoever
// copies on some paths has thought about it, so there any condition will do.
func (f *frame) follows(at inspector.Cursor, c *choice, copies bool, h how) bool {
	branch := c.branch.Node()
	if contains(branch, at.Node()) {
		return false
	}
	if block, ok := branch.(*ast.BlockStmt); c.once || copies && ok && len(block.List) == 1 && h.Chain.Length > 0 {
		return true
	}
	for cur := at; !contains(cur.Node(), branch); cur = cur.Parent() {
		if isBranch(cur) && (copies || f.tests(cur.Parent(), c.tells) || f.tests(cur, c.tells)) {
			return true
		}
		if copies && (cur.ParentEdgeKind() == edge.RangeStmt_Body || cur.ParentEdgeKind() == edge.ForStmt_Body) {
			return true
		}
		if len(c.tells) == 0 {
			continue
		}
		// An early exit between the two: if !stale { return }.
		for _, guard := range f.exitsOf(cur.Parent()) {
			if pos := guard.Node().Pos(); pos > branch.End() && pos < cur.Node().Pos() && f.tests(guard, c.tells) {
				return true
			}
		}
	}
	return false
}

// exitsOf returns the if statements of a block that may leave it early.
func (f *frame) exitsOf(block inspector.Cursor) []inspector.Cursor {
	guards, known := f.guards[block]
	if !known {
		for stmt := range block.Children() {
			if leavesOn(stmt) {
				guards = append(guards, stmt)
			}
		}
		f.guards[block] = guards
	}
	return guards
}

func (f *frame) cursor(n ast.Node) inspector.Cursor {
	cur, _ := f.fn.Outermost().Cursor.FindByPos(n.Pos(), n.End())
	return cur
}

func isBranch(cur inspector.Cursor) bool {
	_, clause := cur.Node().(*ast.CaseClause)
	return clause || cur.ParentEdgeKind() == edge.IfStmt_Body || cur.ParentEdgeKind() == edge.IfStmt_Else
}

// leavesOn reports whether stmt is an if statement whose body ends in a jump.
func leavesOn(stmt inspector.Cursor) bool {
	if guard, ok := stmt.Node().(*ast.IfStmt); ok && len(guard.Body.List) > 0 {
		switch guard.Body.List[len(guard.Body.List)-1].(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			return true
		}
	}
	return false
}

func (f *frame) tests(stmt inspector.Cursor, tells []access.Path) bool {
	return slices.ContainsFunc(f.tested(stmt), func(p access.Path) bool { return slices.Contains(tells, p) })
}

// tested returns what the condition of an if statement or a case clause reads.
// An error that is compared with nil says only that the function goes on.
func (f *frame) tested(stmt inspector.Cursor) []access.Path {
	var conditions []ast.Expr
	switch s := stmt.Node().(type) {
	case *ast.IfStmt:
		conditions = []ast.Expr{s.Cond}
	case *ast.CaseClause:
		conditions = s.List
		if owner, ok := stmt.Parent().Parent().Node().(*ast.SwitchStmt); ok && owner.Tag != nil {
			conditions = []ast.Expr{owner.Tag}
		}
	}
	var paths []access.Path
	for _, condition := range conditions {
		if test, ok := condition.(*ast.BinaryExpr); ok && kube.IsError(f.info.TypeOf(test.X)) && leavesOn(stmt) {
			continue
		}
		ast.Inspect(condition, func(n ast.Node) bool {
			e, _ := n.(ast.Expr)
			p, ok := access.Of(f.info, e)
			if ok {
				paths = append(paths, p)
			}
			return !ok
		})
	}
	return paths
}

// choiceOf returns the innermost branch of the function around n, or nil.
func (f *frame) choiceOf(n ast.Node) *choice {
	if n == nil || !contains(f.outermost, n) {
		return nil
	}
	c, known := f.choices[n]
	if known {
		return c
	}
	for cur := f.cursor(n); c == nil && cur.Node() != f.outermost; cur = cur.Parent() {
		if isBranch(cur) {
			c = f.describe(cur)
		}
	}
	f.choices[n] = c
	return c
}

func (f *frame) describe(branch inspector.Cursor) *choice {
	tested := append(f.tested(branch), f.tested(branch.Parent())...)
	c := &choice{branch: branch, tells: tested}
	for cur := range branch.Children() {
		assign, ok := cur.Node().(*ast.AssignStmt)
		if !ok || assign.Tok != token.ASSIGN {
			continue
		}
		for _, lhs := range assign.Lhs {
			p, ok := access.Of(f.info, lhs)
			switch {
			case !ok:
			case isBool(f.info.TypeOf(lhs)):
				c.once = c.once || slices.Contains(tested, p) && len(assign.Lhs) == len(assign.Rhs)
				c.tells = append(slices.Clip(c.tells), p)
			default: // its old value is gone
				c.once = c.once || f.comparesIdentity(branch.Parent().Node(), p)
				c.tells = slices.DeleteFunc(slices.Clone(c.tells), func(q access.Path) bool { return p == q })
			}
		}
	}
	return c
}

// comparesIdentity matches: if pod == cached { pod = cached.DeepCopy() }.
func (f *frame) comparesIdentity(stmt ast.Node, assigned access.Path) bool {
	guard, ok := stmt.(*ast.IfStmt)
	if !ok {
		return false
	}
	test, ok := ast.Unparen(guard.Cond).(*ast.BinaryExpr)
	if !ok || test.Op != token.EQL || !f.tracked(f.info.TypeOf(test.X)) {
		return false
	}
	x, okX := access.Of(f.info, test.X)
	y, okY := access.Of(f.info, test.Y)
	return okX && okY && (x == assigned || y == assigned)
}

// copiesOnRequest reports whether the function may make a deep copy, or ask the
// server, as a boolean parameter says, so that only its caller knows what it returns.
func (f *frame) copiesOnRequest() bool {
	return slices.ContainsFunc(f.fn.Operands, isOption) && slices.ContainsFunc(f.fn.Calls, func(c *callgraph.Call) bool {
		fn, ok := c.Callee.(*types.Func)
		op := kube.Lookup(c.Callee).Request
		return ok && kube.Lookup(fn).Copy == kube.Deep || op.Client == kube.Clientset && !op.Verb.Writes()
	})
}

func isOption(v *types.Var) bool { return v.Kind() == types.ParamVar && isBool(v.Type()) }

func isBool(t types.Type) bool {
	basic, ok := gotype.Core(t).(*types.Basic)
	return ok && basic.Info()&types.IsBoolean != 0
}
