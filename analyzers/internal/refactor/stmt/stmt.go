// Package stmt answers what a fix must ask about statements before it moves
// them or adds a way out of them.
package stmt

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
)

// Listed reports whether c is a statement of a block or a clause.
func Listed(c inspector.Cursor) bool {
	k := c.ParentEdgeKind()
	return k == edge.BlockStmt_List || k == edge.CaseClause_Body || k == edge.CommClause_Body
}

// Holding returns the statement of a block or clause that is or contains c,
// which must be inside a function.
func Holding(c inspector.Cursor) inspector.Cursor {
	for !Listed(c) {
		c = c.Parent()
	}
	return c
}

// File returns the file that holds c.
func File(c inspector.Cursor) ast.Node {
	for file := range c.Enclosing((*ast.File)(nil)) {
		return file.Node()
	}
	return nil
}

// BeforeGo reports whether the file that holds c is written in a Go older than release, such as "go1.22".
func BeforeGo(info *types.Info, c inspector.Cursor, release string) bool {
	language := info.FileVersions[File(c).(*ast.File)]
	return language != "" && version.Compare(language, release) < 0
}

// In returns the statements of a block or clause.
func In(block inspector.Cursor) []inspector.Cursor {
	return slices.DeleteFunc(slices.Collect(block.Children()), func(c inspector.Cursor) bool { return !Listed(c) })
}

// Before returns the statements that precede c in its list.
func Before(c inspector.Cursor) []inspector.Cursor { return In(c.Parent())[:c.ParentEdgeIndex()] }

// After returns the statements that follow c in its list.
func After(c inspector.Cursor) []inspector.Cursor { return In(c.Parent())[c.ParentEdgeIndex()+1:] }

// Following returns the statement that runs after c, looking past the ends of
// if and switch statements. If there is none, it returns the block or clause that ends.
func Following(c inspector.Cursor) inspector.Cursor {
	if next, ok := c.NextSibling(); ok {
		return next
	}
	if k := c.Parent().ParentEdgeKind(); k == edge.IfStmt_Body || k == edge.IfStmt_Else {
		return Following(Holding(c.Parent()))
	}
	if c.ParentEdgeKind() == edge.CaseClause_Body {
		return Following(Holding(c.Parent().Parent()))
	}
	return c.Parent()
}

// Head returns the statement with which an if statement begins, or else c.
func Head(c inspector.Cursor) inspector.Cursor {
	if s, ok := c.Node().(*ast.IfStmt); ok && s.Init != nil {
		return c.Child(s.Init)
	}
	return c
}

// LoopBody returns the body of a for or range statement.
func LoopBody(loop inspector.Cursor) inspector.Cursor {
	body, _ := loop.LastChild()
	return body
}

// Own yields the nodes of type N at or below c, outside the function literals in it.
func Own[N ast.Node](c inspector.Cursor) iter.Seq2[inspector.Cursor, N] {
	return func(yield func(inspector.Cursor, N) bool) {
		more := true
		c.Inspect(nil, func(below inspector.Cursor) bool {
			if n, ok := below.Node().(N); ok && more {
				more = yield(below, n)
			}
			_, literal := below.Node().(*ast.FuncLit)
			return more && !literal
		})
	}
}

// First returns the first node that [Own] yields.
func First[N ast.Node](c inspector.Cursor) (inspector.Cursor, bool) {
	for at := range Own[N](c) {
		return at, true
	}
	return inspector.Cursor{}, false
}

// Has reports whether there is a node of type N at or below c, outside function literals.
func Has[N ast.Node](c inspector.Cursor) bool {
	_, found := First[N](c)
	return found
}

// Var returns the variable that e names, or nil.
func Var(info *types.Info, e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if id == nil || id.Name == "_" {
		return nil
	}
	v, _ := info.ObjectOf(id).(*types.Var)
	return v
}

// Vars yields the identifiers below c that use or declare a variable other than a field.
func Vars(info *types.Info, c inspector.Cursor) iter.Seq2[inspector.Cursor, *types.Var] {
	return func(yield func(inspector.Cursor, *types.Var) bool) {
		for id := range c.Preorder((*ast.Ident)(nil)) {
			if v := Var(info, id.Node().(*ast.Ident)); v != nil && !v.IsField() && !yield(id, v) {
				return
			}
		}
	}
}

// Mentions reports whether v occurs in any of the nodes.
func Mentions(info *types.Info, v *types.Var, nodes ...inspector.Cursor) bool {
	for _, c := range nodes {
		for _, other := range Vars(info, c) {
			if other == v {
				return true
			}
		}
	}
	return false
}

// Declares reports whether obj is declared inside one of the nodes.
func Declares(obj types.Object, nodes ...inspector.Cursor) bool {
	return slices.ContainsFunc(nodes, func(c inspector.Cursor) bool { return c.Node().Pos() <= obj.Pos() && obj.Pos() < c.Node().End() })
}

// Targets yields what the assignments, increments and range clauses below c store into.
func Targets(c inspector.Cursor) iter.Seq[ast.Expr] {
	return func(yield func(ast.Expr) bool) {
		for n := range ast.Preorder(c.Node()) {
			var targets []ast.Expr
			switch n := n.(type) {
			case *ast.AssignStmt:
				targets = n.Lhs
			case *ast.IncDecStmt:
				targets = []ast.Expr{n.X}
			case *ast.RangeStmt:
				targets = []ast.Expr{n.Key, n.Value}
			}
			for _, e := range targets {
				if e != nil && !yield(e) {
					return
				}
			}
		}
	}
}

// Assigns reports whether any of the nodes gives v a value.
func Assigns(info *types.Info, v *types.Var, nodes ...inspector.Cursor) bool {
	for _, c := range nodes {
		for e := range Targets(c) {
			if Var(info, e) == v {
				return true
			}
		}
	}
	return false
}

// ErrorOf returns the variable in which n stores an error as its last value, or nil.
func ErrorOf(info *types.Info, n ast.Node) *types.Var {
	if assign, ok := n.(*ast.AssignStmt); ok {
		if v := Var(info, assign.Lhs[len(assign.Lhs)-1]); v != nil && kube.IsError(v.Type()) {
			return v
		}
	}
	return nil
}

// OnlyError reports whether an assignment drops all values but the last.
func OnlyError(assign *ast.AssignStmt) bool {
	return !slices.ContainsFunc(assign.Lhs[:len(assign.Lhs)-1], func(e ast.Expr) bool {
		id, ok := e.(*ast.Ident)
		return !ok || id.Name != "_"
	})
}

// IsNil reports whether e is the identifier nil.
func IsNil(info *types.Info, e ast.Expr) bool { return info.Types[e].IsNil() }

// Guards reports whether n is `if err != nil {...}` without an else.
func Guards(info *types.Info, n ast.Node, err *types.Var) bool {
	s, ok := n.(*ast.IfStmt)
	if !ok || s.Else != nil || err == nil {
		return false
	}
	test, ok := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	return ok && test.Op == token.NEQ && Var(info, test.X) == err && IsNil(info, test.Y)
}

// IsNilTest reports whether e is `err == nil`. The error may be nil.
func IsNilTest(info *types.Info, e ast.Expr, err *types.Var) bool {
	test, ok := ast.Unparen(e).(*ast.BinaryExpr)
	return ok && err != nil && test.Op == token.EQL && Var(info, test.X) == err && IsNil(info, test.Y)
}

// FreeErrors returns the local errors whose values consecutive nodes may take from earlier code.
func FreeErrors(info *types.Info, nodes ...inspector.Cursor) (free []*types.Var) {
	for i, c := range nodes {
		for id, v := range Vars(info, c) {
			if !kube.IsError(v.Type()) || v.Kind() == types.PackageVar || Declares(v, nodes...) || id.ParentEdgeKind() == edge.AssignStmt_Lhs {
				continue
			}
			sets := func(s inspector.Cursor) bool {
				return ErrorOf(info, Head(s).Node()) == v && Head(s).Node().End() <= id.Node().Pos()
			}
			isSet := slices.ContainsFunc(nodes[:i+1], sets)
			for s := range Preceding(id) {
				if isSet = isSet || c.Contains(s) && sets(s); !c.Contains(s) {
					break
				}
			}
			if own := Holding(id); !isSet && (!c.Contains(own) || !sets(own)) {
				free = append(free, v)
			}
		}
	}
	return free
}

// Failed returns the error in whose nearest guard `if err != nil` c lies, or nil.
func Failed(info *types.Info, c inspector.Cursor) *types.Var {
	for body := range c.Enclosing((*ast.BlockStmt)(nil)) {
		if body.ParentEdgeKind() != edge.IfStmt_Body {
			continue
		}
		test, ok := ast.Unparen(body.Parent().Node().(*ast.IfStmt).Cond).(*ast.BinaryExpr)
		if ok && test.Op == token.NEQ && IsNil(info, test.Y) && kube.IsError(info.TypeOf(test.X)) {
			return Var(info, test.X)
		}
	}
	return nil
}

// Last returns the last statement of a block, or nil.
func Last(block *ast.BlockStmt) ast.Stmt {
	if len(block.List) == 0 {
		return nil
	}
	return block.List[len(block.List)-1]
}

// ResultNames returns what a bare return gives, spelled out.
func ResultNames(results *types.Tuple) string {
	var names []string
	for v := range results.Variables() {
		names = append(names, v.Name())
	}
	return strings.Join(names, ", ")
}

// Target returns the statement that a break or continue leaves or repeats, or
// the labelled statement of a goto.
func Target(info *types.Info, branch inspector.Cursor) inspector.Cursor {
	s := branch.Node().(*ast.BranchStmt)
	for c := range branch.Enclosing() {
		switch c.Node().(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if s.Label == nil {
				return c
			}
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if s.Label == nil && s.Tok != token.CONTINUE {
				return c
			}
		case *ast.FuncLit, *ast.FuncDecl:
			label, _ := c.FindByPos(info.Uses[s.Label].Pos(), info.Uses[s.Label].Pos()+token.Pos(len(s.Label.Name)))
			if s.Tok == token.GOTO {
				return label.Parent()
			}
			return label.Parent().ChildAt(edge.LabeledStmt_Stmt, -1)
		}
	}
	return inspector.Cursor{}
}

// Exits returns the return and branch statements by which control leaves c.
func Exits(info *types.Info, c inspector.Cursor) []inspector.Cursor {
	var exits []inspector.Cursor
	for at, s := range Own[ast.Stmt](c) {
		_, returns := s.(*ast.ReturnStmt)
		if _, branches := s.(*ast.BranchStmt); returns || branches && !c.Contains(Target(info, at)) {
			exits = append(exits, at)
		}
	}
	return exits
}

// Preceding yields, latest first, the code of the function that has run for
// certain when c begins: earlier statements of the blocks around it, and the
// heads of the statements that it lies in.
func Preceding(c inspector.Cursor) iter.Seq[inspector.Cursor] {
	return func(yield func(inspector.Cursor) bool) {
		for c = Holding(c); ; c = c.Parent() {
			if c.ParentEdgeKind() == edge.FuncDecl_Body || c.ParentEdgeKind() == edge.FuncLit_Body {
				return
			}
			for before, ok := c.PrevSibling(); ok; before, ok = before.PrevSibling() {
				switch before.Node().(type) {
				case *ast.CaseClause, *ast.CommClause:
					continue
				}
				if k := before.ParentEdgeKind(); !slices.Contains(notRun, k) && !yield(before) {
					return
				}
			}
		}
	}
}

// notRun are the parts of a statement that precede others only in the text, or are no code.
var notRun = []edge.Kind{edge.IfStmt_Body, edge.ForStmt_Post, edge.RangeStmt_Key, edge.RangeStmt_Value, edge.LabeledStmt_Label}

// IsContinue reports whether c is a continue without a label.
func IsContinue(c inspector.Cursor) bool {
	branch, ok := c.Node().(*ast.BranchStmt)
	return ok && branch.Tok == token.CONTINUE && branch.Label == nil
}

// IsJump reports whether c is a break, a continue, a goto or a fallthrough.
func IsJump(c inspector.Cursor) bool {
	_, ok := c.Node().(*ast.BranchStmt)
	return ok
}

// Counts matches x++, x += n and x = !x, which give another value each time that they run.
func Counts(c inspector.Cursor) bool {
	if s, ok := c.Node().(*ast.AssignStmt); ok {
		return s.Tok == token.ADD_ASSIGN || s.Tok == token.SUB_ASSIGN || types.ExprString(s.Rhs[0]) == "!"+types.ExprString(s.Lhs[0])
	}
	_, steps := c.Node().(*ast.IncDecStmt)
	return steps
}
