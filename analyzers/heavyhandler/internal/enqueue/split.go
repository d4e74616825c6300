package enqueue

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
)

// A split cuts a handler into the lead, which stays, and the work, which moves:
//
//	pod, ok := obj.(*Pod)              lead: a definition
//	if !ok || pod.Name == "" {         lead: a guard
//		return
//	}
//	name := pod.Name + "-state"        first
//	err := c.create(name)
//	utilruntime.HandleError(err)       last
type split struct {
	lead        []step
	first, last inspector.Cursor
	// item is the one variable through which a delete's work gets the last state.
	item *types.Var
}

// A step is a statement of the lead.
type step struct {
	cur inspector.Cursor
	// definition is the statement itself, or the init of an if; it may be nil.
	definition *ast.AssignStmt
	// fresh marks the variables of the definition that owe nothing to the old object.
	fresh []bool
	// tests are the parts of an if's condition that owe nothing to the old
	// object: any one ends the handler or, if nests is set, all lead on into the body.
	tests []ast.Expr
	nests bool
}

func (s step) isBranch() bool {
	_, ok := s.cur.Node().(*ast.IfStmt)
	return ok
}

// A splitter reads the lead of a job.
type splitter struct {
	*mender
	*job
	deleting bool
	// slow is where the first slow call begins.
	slow token.Pos
	// stale holds the variables whose values the worker cannot get again.
	stale vars
}

// cut gives j the longest lead there is.
func (m *mender) cut(j *job, deleting bool) *splitter {
	s := &splitter{m, j, deleting, m.work.Sites(j.fn)[0].Cursor.Node().Pos(), vars{}}
	for param := range j.fn.Sig.Params().Variables() {
		s.stale[param] = param != j.object && param != j.context
	}
	j.lead = nil
	cur, _ := j.fn.Cursor.Child(j.fn.Body).FirstChild()
	for {
		next, more := cur.NextSibling()
		switch {
		case !more && s.nests(cur):
			s.add(cur, true)
			cur, _ = cur.ChildAt(edge.IfStmt_Body, -1).FirstChild()
		case more && s.leads(cur.Node().(ast.Stmt)):
			s.add(cur, false)
			cur = next
		default:
			j.first = cur
			j.last, _ = cur.Parent().LastChild()
			return s
		}
	}
}

// settle moves to the work what only it needs, and reports whether it can then stand on its own.
func (s *splitter) settle() bool {
	for s.lastStepPrepares() {
		s.retreat()
	}
	if s.deleting {
		return s.findItem()
	}
	return len(s.pkg.Stores(s.object)) == 0 && s.object.Name() != "_" && s.object.Name() != "" && !s.mentioned(s.statements()...).meets(s.stale) && !s.servesTerminating()
}

// servesTerminating reports whether the work may be meant for objects that are
// being deleted, which can leave the store before the worker gets to them.
// A guard that turns those away is no sign of that.
func (s *splitter) servesTerminating() bool {
	turnsAway := func(n ast.Node) bool {
		return slices.ContainsFunc(s.lead, func(st step) bool {
			return slices.ContainsFunc(st.tests, func(test ast.Expr) bool { return contains(test, n) && isNegative(test) != st.nests })
		})
	}
	for cur := range s.fn.Cursor.Preorder((*ast.SelectorExpr)(nil)) {
		if sel := cur.Node().(*ast.SelectorExpr); strings.HasSuffix(sel.Sel.Name, "DeletionTimestamp") && !turnsAway(sel) {
			return true
		}
	}
	return false
}

// isNegative matches x != nil and !x.IsZero().
func isNegative(test ast.Expr) bool {
	if binary, ok := test.(*ast.BinaryExpr); ok {
		return binary.Op == token.NEQ
	}
	_, negated := test.(*ast.UnaryExpr)
	return negated
}

// statements returns the work.
func (s *split) statements() (nodes []ast.Node) {
	for cur, ok := s.first, true; ok; cur, ok = cur.NextSibling() {
		nodes = append(nodes, cur.Node())
	}
	return nodes
}

// nests reports whether cur is an if whose body holds all that follows.
func (s *splitter) nests(cur inspector.Cursor) bool {
	branch, ok := cur.Node().(*ast.IfStmt)
	return ok && branch.Else == nil && len(branch.Body.List) > 0 && s.isPlain(branch)
}

// isPlain reports whether the head of an if only defines and tests.
func (s *splitter) isPlain(branch *ast.IfStmt) bool {
	return (branch.Init == nil || s.isDefinition(branch.Init)) && s.isLight(branch.Cond)
}

func (s *splitter) isLight(n ast.Node) bool {
	return n.End() <= s.slow && s.quiet(n, s.fn)
}

func (s *splitter) isDefinition(stmt ast.Stmt) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE && s.isLight(assign)
}

// leads reports whether stmt may stay in the handler.
func (s *splitter) leads(stmt ast.Stmt) bool {
	if call := s.callOf(stmt); call != nil {
		queue, _ := kube.QueueOp(s.info, call.Expr)
		return queue != nil && !slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return !s.isLight(arg) }) ||
			kube.Lookup(call.Callee).Logs() && s.isLight(stmt)
	}
	if _, deferred := stmt.(*ast.DeferStmt); s.deleting && !deferred && !declaresConstantOrType(stmt) {
		return s.isLight(stmt) // nothing is repeated, so the tombstone may be unwrapped in any way
	}
	if branch, ok := stmt.(*ast.IfStmt); ok {
		logs, returns := s.onlyLogs(branch.Body, s.fn)
		return logs && returns && branch.Else == nil && s.isPlain(branch)
	}
	return s.isDefinition(stmt)
}

func declaresConstantOrType(stmt ast.Stmt) bool {
	decl, ok := stmt.(*ast.DeclStmt)
	return ok && decl.Decl.(*ast.GenDecl).Tok != token.VAR
}

func (s *splitter) add(cur inspector.Cursor, nests bool) {
	st := step{cur: cur, nests: nests}
	st.definition, _ = cur.Node().(*ast.AssignStmt)
	branch, isBranch := cur.Node().(*ast.IfStmt)
	if isBranch {
		st.definition, _ = branch.Init.(*ast.AssignStmt)
	}
	if d := st.definition; d != nil {
		for i := range d.Lhs {
			st.fresh = append(st.fresh, !s.mentioned(valueOf(d, i)).meets(s.stale))
		}
		for i, lhs := range d.Lhs {
			s.stale[s.variable(lhs)] = !st.fresh[i]
		}
	}
	if isBranch {
		joint := map[bool]token.Token{false: token.LOR, true: token.LAND}[nests]
		st.tests = slices.DeleteFunc(operands(branch.Cond, joint), func(e ast.Expr) bool { return s.mentioned(e).meets(s.stale) })
	}
	s.lead = append(s.lead, st)
}

func valueOf(assign *ast.AssignStmt, i int) ast.Expr { return assign.Rhs[min(i, len(assign.Rhs)-1)] }

// operands returns the parts of a && b && c, or of a || b || c.
func operands(e ast.Expr, op token.Token) []ast.Expr {
	if binary, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && binary.Op == op {
		return append(operands(binary.X, op), operands(binary.Y, op)...)
	}
	return []ast.Expr{e}
}

// lastStepPrepares reports whether the lead ends in a statement that only the work needs.
func (s *splitter) lastStepPrepares() bool {
	if len(s.lead) == 0 {
		return false
	}
	st := s.lead[len(s.lead)-1]
	if st.isBranch() {
		return false
	}
	if st.definition == nil {
		return s.logs(st.cur.Node().(ast.Stmt), s.fn) && !s.mentioned(st.cur.Node()).meets(s.stale)
	}
	// A delete handler keeps the definition of the object that it enqueues.
	return !slices.Contains(st.fresh, false) &&
		(!s.deleting || !slices.ContainsFunc(st.definition.Lhs, func(e ast.Expr) bool { return kube.IsObject(s.info.TypeOf(e)) }))
}

// retreat moves the last step of the lead into the work.
func (s *splitter) retreat() {
	s.first = s.lead[len(s.lead)-1].cur
	s.last, _ = s.first.Parent().LastChild()
	s.lead = s.lead[:len(s.lead)-1]
}

// findItem widens a delete's work until one variable brings all that it needs.
func (s *splitter) findItem() bool {
	for {
		needed := s.mentioned(s.statements()...)
		maps.DeleteFunc(needed, func(v *types.Var, _ bool) bool {
			return declares(s.extent(), v) || !declares(s.fn.Cursor.Node(), v) || v == s.fn.Sig.Recv() || v == s.context
		})
		for v := range needed {
			s.item = v
		}
		if len(needed) == 1 && (kube.IsObject(s.item.Type()) && types.Comparable(s.item.Type()) || s.item == s.object) {
			return true
		}
		if len(s.lead) == 0 {
			return false
		}
		s.retreat()
	}
}

// filtersState reports whether the lead tests more than the object's type.
func (m *mender) filtersState(j *job) bool {
	for _, st := range j.lead {
		for _, test := range st.tests {
			for v := range m.mentioned(test) {
				if stores := m.pkg.Stores(v); len(stores) == 0 || !isAssertionFlag(stores[0].Value, stores[0].Result) {
					return true
				}
			}
		}
	}
	return false
}

func isAssertionFlag(value ast.Expr, result int) bool {
	_, ok := value.(*ast.TypeAssertExpr)
	return ok && result == 1
}
