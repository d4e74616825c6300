package sketch

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// A scope is what a declaration and its literals share while they are sketched.
type scope struct {
	*Program
	info      *types.Info
	decl      *summary.Func
	vars      map[types.Object]int
	captured  map[types.Object]bool
	uses      map[types.Object]int
	switched  map[ast.Node][]types.Object // the variables of a type switch, by its operand
	gotos     map[types.Object]token.Pos  // the end of the last jump to a label
	switchEnd map[ast.Stmt]token.Pos      // by clause
	guards    map[ast.Stmt]ast.Expr       // the error under whose "!= nil" a return stands
	retries   map[ast.Stmt]bool           // the loops that can be retries
	jumps     []token.Pos                 // statements that may end a loop, in order
	lastVar   int
}

func (p *Program) sketchDecl(decl *summary.Func) {
	s := &scope{
		Program: p, info: p.pkg.Info, decl: decl,
		vars:      map[types.Object]int{},
		captured:  map[types.Object]bool{},
		uses:      map[types.Object]int{},
		switched:  map[ast.Node][]types.Object{},
		gotos:     map[types.Object]token.Pos{},
		guards:    map[ast.Stmt]ast.Expr{},
		retries:   map[ast.Stmt]bool{},
		switchEnd: map[ast.Stmt]token.Pos{},
	}
	s.survey(decl)
	slices.Sort(s.jumps)
	s.sketch(decl)
}

// survey finds what must be known before the first statement is sketched.
func (s *scope) survey(f *summary.Func) {
	f.Cursor.Child(f.Body).Inspect(nil, func(cur inspector.Cursor) bool {
		switch n := cur.Node().(type) {
		case *ast.FuncLit:
			s.survey(s.pkg.FuncAt(n))
			return false
		case *ast.Ident:
			if v, ok := s.info.Uses[n].(*types.Var); ok {
				s.uses[v]++
				if whole := f.Cursor.Node(); v.Pos() < whole.Pos() || v.Pos() >= whole.End() {
					s.captured[v] = true
				}
			}
		case *ast.ReturnStmt:
			s.guards[n] = s.testedError(cur)
		case *ast.ForStmt, *ast.RangeStmt:
			s.retries[n.(ast.Stmt)] = s.mayRetry(cur, s.traits)
		case *ast.SwitchStmt:
			for _, clause := range n.Body.List {
				s.switchEnd[clause] = n.End()
			}
		case *ast.TypeSwitchStmt:
			for _, clause := range n.Body.List {
				if v := s.info.Implicits[clause]; v != nil {
					s.switched[flow.Switched(n)] = append(s.switched[flow.Switched(n)], v)
				}
			}
		case *ast.BranchStmt:
			if n.Tok == token.GOTO {
				s.gotos[s.info.Uses[n.Label]] = n.End()
			}
		}
		if s.mayEndLoop(f, cur) {
			s.jumps = append(s.jumps, cur.Node().Pos())
		}
		return true
	})
}

// mayEndLoop reports whether running a node or not can decide if there is another
// round: a jump, a flag or an error that is set, an exit, or a recursive call.
func (s *scope) mayEndLoop(f *summary.Func, cur inspector.Cursor) bool {
	switch n := cur.Node().(type) {
	case *ast.ReturnStmt:
		return !s.checksRequest(cur)
	case *ast.BranchStmt:
		return true
	case *ast.AssignStmt:
		sort := sortOf(s.info.TypeOf(n.Lhs[len(n.Lhs)-1]))
		return n.Tok == token.ASSIGN && (sort == Truth || sort == Error && !s.isRequest(n))
	case *ast.CallExpr:
		call := s.pkg.CallAt(n)
		return call != nil && (s.pkg.NeverReturns(n) || kube.IsAssertion(call.Callee) ||
			slices.ContainsFunc(call.List, func(t summary.Target) bool {
				return t.Func != nil && f.Cycle != 0 && t.Func.Cycle == f.Cycle
			}))
	}
	return false
}

// checksRequest reports whether a return only passes on the error of the
// request just before it, which says nothing about the branch that both are in.
func (s *scope) checksRequest(ret inspector.Cursor) bool {
	if !s.onError(ret) {
		return false
	}
	guard := ret.Parent().Parent()
	if init := guard.Node().(*ast.IfStmt).Init; init != nil {
		return s.isRequest(init)
	}
	before, ok := guard.PrevSibling()
	return ok && s.isRequest(before.Node())
}

func (s *scope) isRequest(stmt ast.Node) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok {
		return false
	}
	e, _ := assign.Rhs[0].(*ast.CallExpr)
	call := s.pkg.CallAt(e)
	return call != nil && s.callTraits(call, s.traits)&Requests != 0
}
