package sketch

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// A scope is what a declaration and its literals share while they are sketched.
type scope struct {
	*Program
	info      *types.Info
	decl      *callgraph.Func
	vars      map[types.Object]int
	captured  map[types.Object]bool
	uses      map[types.Object]int
	switched  map[ast.Node][]types.Object // the variables of a type switch, by its operand
	gotos     map[types.Object]token.Pos  // the end of the last jump to a label
	switchEnd map[ast.Stmt]token.Pos      // by clause
	guards    map[ast.Stmt]ast.Expr       // the error under whose "!= nil" a return stands
	retries   map[ast.Stmt]bool           // the loops that can be retries
	jumps     []token.Pos                 // statements that may end a loop, in order
	skips     []span                      // from each continue to the end of its loop
	mistaken  map[ast.Stmt]bool           // see [Mistaken]
	lastVar   int
}

type span struct{ start, end token.Pos }

func (s *scope) jumpsIn(code span) bool {
	i, _ := slices.BinarySearch(s.jumps, code.start)
	return i < len(s.jumps) && s.jumps[i] < code.end
}

func (p *Program) sketchDecl(decl *callgraph.Func) {
	s := &scope{
		Program: p, info: p.pkg.Info, decl: decl,
		vars:      map[types.Object]int{},
		captured:  map[types.Object]bool{},
		uses:      map[types.Object]int{},
		switched:  map[ast.Node][]types.Object{},
		gotos:     map[types.Object]token.Pos{},
		guards:    map[ast.Stmt]ast.Expr{},
		mistaken:  map[ast.Stmt]bool{},
		retries:   map[ast.Stmt]bool{},
		switchEnd: map[ast.Stmt]token.Pos{},
	}
	s.survey(decl)
	slices.Sort(s.jumps)
	// A continue decides something only if it skips a way out.
	s.skips = slices.DeleteFunc(s.skips, func(rest span) bool { return !s.jumpsIn(rest) })
	for _, rest := range s.skips {
		s.jumps = append(s.jumps, rest.start)
	}
	slices.Sort(s.jumps)
	s.sketch(decl)
}

// survey finds what must be known before the first statement is sketched.
func (s *scope) survey(f *callgraph.Func) {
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
			s.guards[n], s.mistaken[n] = s.testedError(cur), s.returnsUntested(cur)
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
			if n.Tok == token.CONTINUE && n.Label == nil {
				for loop := range cur.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
					s.skips = append(s.skips, span{n.Pos(), loop.Node().End()})
					return true
				}
			}
		}
		if s.mayEndLoop(cur) {
			s.jumps = append(s.jumps, cur.Node().Pos())
		}
		return true
	})
}

// mayEndLoop reports whether running a node or not can decide if there is another
// round: a jump, a flag or an error that is set, an exit, or a recursive call.
func (s *scope) mayEndLoop(cur inspector.Cursor) bool {
	switch n := cur.Node().(type) {
	case *ast.ReturnStmt:
		return !s.checksRequest(cur)
	case *ast.BranchStmt:
		// A break at the end of a case leaves only the switch or the select.
		_, more := cur.NextSibling()
		in := cur.ParentEdgeKind()
		return n.Tok != token.BREAK || n.Label != nil || more || in != edge.CaseClause_Body && in != edge.CommClause_Body
	case *ast.AssignStmt:
		sort := sortOf(s.info.TypeOf(n.Lhs[len(n.Lhs)-1]))
		return n.Tok == token.ASSIGN && (sort == Truth || sort == Error && !s.isRequest(n))
	case *ast.CallExpr:
		call := s.pkg.CallAt(n)
		return call != nil && (s.pkg.NeverReturns(n) || kube.Lookup(call.Callee).Effect == kube.Asserts || isRecursive(call))
	}
	return false
}

func isRecursive(call *callgraph.Call) bool {
	return call.In.Cycle != 0 && slices.ContainsFunc(call.List, func(t callgraph.Target) bool {
		return t.Func != nil && t.Func.Cycle == call.In.Cycle
	})
}

// returnsUntested matches a return of one error variable under a test of another.
//
//	if wait.Interrupted(err) { return lastErr }
func (s *scope) returnsUntested(ret inspector.Cursor) bool {
	errorVar := func(n ast.Node) *types.Var {
		id, _ := n.(*ast.Ident)
		if v, ok := s.info.Uses[id].(*types.Var); ok && kube.IsError(v.Type()) {
			return v
		}
		return nil
	}
	results := ret.Node().(*ast.ReturnStmt).Results
	if len(results) == 0 || ret.Parent().ParentEdgeKind() != edge.IfStmt_Body {
		return false
	}
	returned, testsOther := errorVar(results[len(results)-1]), false
	if returned == nil {
		return false
	}
	for use := range ret.Parent().Parent().Preorder((*ast.Ident)(nil)) {
		if use.Node().Pos() >= ret.Node().Pos() {
			break
		}
		v := errorVar(use.Node())
		if v == returned {
			return false
		}
		testsOther = testsOther || v != nil
	}
	return testsOther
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
