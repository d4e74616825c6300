package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// reads returns the statements of the attempt that get an object of the same type as v.
func (j *job) reads(v *types.Var) []inspector.Cursor { return j.readsIn(v, j.attempt...) }

func (j *job) readsIn(v *types.Var, stmts ...inspector.Cursor) []inspector.Cursor {
	var reads []inspector.Cursor
	for _, top := range stmts {
		for c := range stmt.Own[ast.Stmt](top) {
			into, isRead := j.readInto(c)
			if !isRead || !stmt.Listed(c) && c != top {
				continue
			}
			t := j.firstResult(j.callOf(c).Expr)
			if into != nil {
				t = into.Type()
			}
			if types.Identical(gotype.Deref(t), gotype.Deref(v.Type())) {
				reads = append(reads, c)
			}
		}
	}
	return reads
}

// dropIdleRead drops the attempt's read of the object if nothing but a log uses it.
func (j *job) dropIdleRead() {
	if reads := j.reads(j.root); len(reads) == 1 && j.readsRoot(reads[0]) {
		j.dropRead(reads[0])
	}
}

// readsRoot reports whether a read names the object that is sent.
func (j *job) readsRoot(read inspector.Cursor) bool {
	call := j.callOf(read)
	if j.read != nil && j.key(j.read) == j.key(call) {
		return true
	}
	return slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return stmt.Mentions(j.info, j.root, call.Cursor.Child(arg)) })
}

// key returns the text of a read without its context, options and target.
func (j *job) key(read *callgraph.Call) string {
	words := []string{types.ExprString(read.Expr.Fun)}
	for _, arg := range read.Expr.Args {
		if t := j.info.TypeOf(arg); !kube.IsContext(t) && !kube.IsObject(t) && !strings.HasSuffix(kube.TypeName(t), "Options") {
			words = append(words, types.ExprString(arg))
		}
	}
	return strings.Join(words, " ")
}

// endsOnFailure returns a read and its guard, if that returns the read's error, or else nil.
func (j *job) endsOnFailure(read inspector.Cursor) []inspector.Cursor {
	all := j.guarded(read)
	if all == nil {
		return nil
	}
	ret, _ := stmt.Last(all[len(all)-1].Node().(*ast.IfStmt).Body).(*ast.ReturnStmt)
	if ret == nil || len(ret.Results) == 0 || !j.fails(ret.Results[len(ret.Results)-1], stmt.ErrorOf(j.info, header(read).Node())) {
		return nil
	}
	return all
}

// dropRead drops a read with its guard, and the statements that only log its
// result, unless something else needs them.
func (j *job) dropRead(read inspector.Cursor) {
	drop := j.endsOnFailure(read) // handling such as IgnoreNotFound would go with it
	into, _ := j.readInto(read)
	if drop == nil || !stmt.Listed(read) || into != nil && !stmt.Declares(into, j.attempt...) {
		return
	}
	for id, v := range stmt.Vars(j.info, j.retry.Parent()) {
		if v != into || within(id, drop) || within(id, j.dropped) {
			continue
		}
		holder := stmt.Holding(id)
		if _, logs := holder.Node().(*ast.ExprStmt); id.Node().Pos() > read.Node().Pos() && (!logs || !j.identifies(id)) {
			return
		}
		drop = append(drop, holder) // a log line, or the empty object to read into
	}
	j.dropped = append(j.dropped, drop...)
	// Nothing may be left of `if apierrors.IsConflict(err) {...}`.
	if block := read.Parent(); block.ParentEdgeKind() == edge.IfStmt_Body && stmt.Listed(block.Parent()) {
		s := block.Parent().Node().(*ast.IfStmt)
		if s.Init == nil && s.Else == nil && !slices.ContainsFunc(stmt.In(block), func(c inspector.Cursor) bool { return !slices.Contains(j.dropped, c) }) {
			j.dropped = append(slices.DeleteFunc(j.dropped, block.Contains), block.Parent())
		}
	}
}

// dropVersionCopy drops the statement that puts another object's version on
// the one that is sent, with the read that served only for that.
func (j *job) dropVersionCopy(sent []*types.Var) bool {
	if j.findVersionCopies(sent); len(j.dropped) == 0 {
		return false
	}
	if reads := j.reads(sent[0]); len(reads) == 1 {
		j.dropRead(reads[0])
	}
	return true
}

func (j *job) findVersionCopies(sent []*types.Var) {
	for _, top := range j.attempt {
		for c, s := range stmt.Own[ast.Stmt](top) {
			switch s.(type) {
			case *ast.AssignStmt, *ast.ExprStmt:
				if stmt.Listed(c) && !c.Contains(j.write) && slices.ContainsFunc(j.effectsOf(c).changed, func(c change) bool {
					return slices.Contains(sent, c.Var) && strings.HasSuffix(c.Fields, ".ResourceVersion")
				}) {
					j.dropped = append(j.dropped, c)
				}
			}
		}
	}
}

// belowRead returns the statement after the one that fills v anew on the way
// to the write, and after the tests of its error.
func (j *job) belowRead(v *types.Var) (point inspector.Cursor, ok bool) {
	write := slices.IndexFunc(j.attempt, func(c inspector.Cursor) bool { return c.Contains(j.write) })
	for i, c := range slices.Backward(j.attempt[:write]) {
		if into, _ := j.readInto(c); into != v && !stmt.Assigns(j.info, v, c) && !slices.ContainsFunc(j.readsIn(v, c), func(read inspector.Cursor) bool {
			into, _ := j.readInto(read)
			return into == v
		}) {
			continue
		}
		err := stmt.ErrorOf(j.info, c.Node())
		for i++; i < write && err != nil && j.tests(j.attempt[i], err); {
			i++
		}
		return j.attempt[i], true
	}
	return inspector.Cursor{}, false
}

// tests reports whether c is an if or a switch that looks at err as it is.
func (j *job) tests(c inspector.Cursor, err *types.Var) bool {
	switch c.Node().(type) {
	case *ast.IfStmt, *ast.SwitchStmt:
		return stmt.Mentions(j.info, err, c) && !stmt.Assigns(j.info, err, header(c))
	}
	return false
}

// writesOnce reports whether the attempt sends the object in one call only.
// Which change belongs to which of two writes is for a person to say.
func (j *job) writesOnce() bool { return len(j.otherWrites(j.attempt...)) == 0 }

// otherWrites returns the calls besides the faulty one that send the object to the server.
func (j *job) otherWrites(nodes ...inspector.Cursor) []inspector.Cursor {
	var writes []inspector.Cursor
	for _, top := range nodes {
		for c := range top.Preorder((*ast.CallExpr)(nil)) {
			call := j.p.CallAt(c.Node().(*ast.CallExpr))
			if call == nil || c == j.write {
				continue
			}
			if op := kube.Lookup(call.Callee).Request; (op.Verb == kube.Update || op.Verb == kube.Patch) && op.Object >= 0 &&
				slices.Contains(j.copies, j.copied(call.Expr.Args[op.Object])) {
				writes = append(writes, c)
			}
		}
	}
	return writes
}
