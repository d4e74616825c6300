package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A region is a run of statements in one list of a function.
type region struct {
	f           *callgraph.Func
	first, last inspector.Cursor
}

func newRegion(f *callgraph.Func, at inspector.Cursor) *region {
	s := statementOf(at)
	return &region{f, s, s}
}

// bodyOf returns all the statements of f, which must have some.
func bodyOf(f *callgraph.Func) *region {
	body := stmt.In(f.Cursor.Child(f.Body))
	return &region{f, body[0], body[len(body)-1]}
}

func (r *region) Pos() token.Pos { return r.first.Node().Pos() }
func (r *region) End() token.Pos { return r.last.Node().End() }

func (r *region) holds(instr ir.Instr) bool { return within(instr.Syntax(), r) }

func (r *region) statements() []inspector.Cursor {
	return stmt.In(r.first.Parent())[r.first.ParentEdgeIndex() : r.last.ParentEdgeIndex()+1]
}

// cover widens r to the least run of statements that holds c too.
func (r *region) cover(c inspector.Cursor) {
	for !within(c.Node(), r.first.Parent().Node()) || c.Node() == r.first.Parent().Node() {
		r.first = statementOf(r.first.Parent())
		r.last = r.first
	}
	for c.Parent() != r.first.Parent() {
		c = c.Parent()
	}
	switch {
	case !stmt.Listed(c): // the head of a clause
		r.cover(c.Parent())
	case c.Node().Pos() < r.Pos():
		r.first = c
	case c.Node().End() > r.End():
		r.last = c
	}
}

// grow widens r until it holds all the code that it needs.
func (r *region) grow(needs ...func(*region) []inspector.Cursor) {
	for before := (region{}); before != *r; {
		before = *r
		for _, need := range needs {
			for _, c := range need(r) {
				r.cover(c)
			}
		}
	}
}

// statementOf is [stmt.Holding], but takes a clause for a part of its switch or select.
func statementOf(c inspector.Cursor) inspector.Cursor {
	c = stmt.Holding(c)
	switch c.Node().(type) {
	case *ast.CaseClause, *ast.CommClause:
		return stmt.Holding(c.Parent())
	}
	return c
}

func isOutermost(c inspector.Cursor) bool {
	k := c.Parent().ParentEdgeKind()
	return k == edge.FuncDecl_Body || k == edge.FuncLit_Body
}

// followers returns the statements that run after c in its function, but for a last return.
func followers(c inspector.Cursor) []inspector.Cursor {
	all, _ := followersAndReturn(c)
	return all
}

// followersAndReturn also gives that return, or nil.
func followersAndReturn(c inspector.Cursor) (all []inspector.Cursor, last *ast.ReturnStmt) {
	for {
		for _, next := range stmt.After(c) {
			if last, returns := next.Node().(*ast.ReturnStmt); returns {
				return all, last
			}
			all = append(all, next)
		}
		if isOutermost(c) {
			return all, nil
		}
		c = statementOf(c.Parent())
	}
}

// loops returns the loops of the function around r, from the inside out.
func (r *region) loops() (all []inspector.Cursor) {
	for c := range r.first.Parent().Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if within(c.Node(), r.f.Body) {
			all = append(all, c)
		}
	}
	return all
}

func (r *region) exits(info *types.Info) (all []inspector.Cursor) {
	for _, s := range r.statements() {
		all = append(all, stmt.Exits(info, s)...)
	}
	return all
}

// leavesLoop reports whether r may cut a loop around it short.
func (r *region) leavesLoop(info *types.Info) bool {
	return len(r.loops()) > 0 && slices.ContainsFunc(r.exits(info), func(exit inspector.Cursor) bool { return !stmt.IsContinue(exit) })
}

func (r *region) defersBefore() (all []inspector.Cursor) {
	for c := range stmt.Own[*ast.DeferStmt](r.f.Cursor.Child(r.f.Body)) {
		if c.Node().Pos() < r.End() {
			all = append(all, c)
		}
	}
	return all
}

// variablesNeed returns the code that would race with r for a variable of the
// function, if r ran later: the uses of those that r sets, and the changes to those that it uses.
func (x *fixer) variablesNeed(r *region) (needs []inspector.Cursor) {
	used, set := map[*types.Var]bool{}, map[*types.Var]bool{}
	for _, s := range r.statements() {
		for _, v := range stmt.Vars(x.Info, s) {
			used[v], set[v] = r.f.Declares(v) && v.Kind() != types.RecvVar, within(declaration{v}, r)
		}
	}
	changes := x.changes(r.f)
	for id, v := range stmt.Vars(x.Info, r.f.Cursor) {
		set[v] = set[v] || changes[id.Node()] && within(id.Node(), r)
	}
	loops := r.loops()
	for id, v := range stmt.Vars(x.Info, r.f.Cursor.Child(r.f.Body)) {
		if !used[v] || !set[v] && !changes[id.Node()] {
			continue
		}
		if id.Node().Pos() >= r.End() {
			if x.redeclares(id, r) {
				used[v] = false
				continue
			}
			needs = append(needs, id)
		}
		for _, loop := range loops {
			if within(id.Node(), loop.Node()) && x.outlivesRound(v, loop) {
				needs = append(needs, loop)
			}
		}
	}
	return needs
}

// redeclares reports whether id is an error of r that a later := only reuses. Without r, that declares it.
func (x *fixer) redeclares(id inspector.Cursor, r *region) bool {
	assign, ok := id.Parent().Node().(*ast.AssignStmt)
	err := stmt.ErrorOf(x.Info, id.Parent().Node())
	return ok && assign.Tok == token.DEFINE && id.Parent().Parent() == r.last.Parent() && err != nil && within(declaration{err}, r) &&
		id.Node() == assign.Lhs[len(assign.Lhs)-1] && !slices.Contains(x.mentioned(assign.Rhs[0]), err)
}

// A declaration is the name of a variable, as a range.
type declaration struct{ *types.Var }

func (d declaration) End() token.Pos { return d.Pos() }

// changes returns the identifiers of the variables that f's assignments store into or through.
func (x *fixer) changes(f *callgraph.Func) map[ast.Node]bool {
	changes := map[ast.Node]bool{}
	for target := range stmt.Targets(f.Cursor) {
		path, _ := access.Of(x.Info, target)
		for n := range ast.Preorder(target) {
			if id, ok := n.(*ast.Ident); ok && path.Var != nil && x.Info.ObjectOf(id) == path.Var {
				changes[id] = true
			}
		}
	}
	return changes
}

// outlivesRound reports whether the rounds of a loop share v.
func (x *fixer) outlivesRound(v *types.Var, loop inspector.Cursor) bool {
	if !stmt.Declares(v, loop) {
		return true
	}
	body, _ := loop.LastChild()
	return !stmt.Declares(v, body) && stmt.BeforeGo(x.Info, loop, "go1.22")
}

// logsNeed returns the log line that follows r only if it has not given up, and so tells that it is done.
func (x *fixer) logsNeed(r *region) []inspector.Cursor {
	next, ok := r.last.NextSibling()
	if ok && len(r.exits(x.Info)) > 0 && x.Of(next).Has(effects.Log) && x.Of(next).Lasting(effects.Log) == "" && len(stmt.Exits(x.Info, next)) == 0 {
		return []inspector.Cursor{next}
	}
	return nil
}

// exitsNeed returns the code that r may skip by a return, a break or a continue.
func (x *fixer) exitsNeed(r *region, exits []inspector.Cursor) (needs []inspector.Cursor) {
	for _, exit := range exits {
		_, returns := exit.Node().(*ast.ReturnStmt)
		switch {
		case returns:
			needs = slices.Concat(needs, followers(r.last), r.loops())
		case stmt.IsContinue(exit):
			loop := stmt.Target(x.Info, exit).Node()
			needs = append(needs, slices.DeleteFunc(followers(r.last), func(c inspector.Cursor) bool { return !within(c.Node(), loop) })...)
		default:
			needs = append(needs, stmt.Target(x.Info, exit))
		}
	}
	return needs
}

// defersNeed returns the code that holds something while r runs, such as a lock or a context with a deadline.
func (x *fixer) defersNeed(r *region) (needs []inspector.Cursor) {
	for _, release := range r.defersBefore() {
		needs = slices.Concat(needs, []inspector.Cursor{release}, followers(r.last), r.loops())
		if taking, ok := release.PrevSibling(); ok && x.shareVariable(taking, release) {
			needs = append(needs, taking)
		}
	}
	return needs
}

func (x *fixer) shareVariable(a, b inspector.Cursor) bool {
	for _, v := range stmt.Vars(x.Info, a) {
		if stmt.Mentions(x.Info, v, b) {
			return true
		}
	}
	return false
}

// orderNeeds returns the statements that act after a write or a pause in r, and may rely on it.
// Those that are slow go to the same queue anyway.
func (x *fixer) orderNeeds(r *region) (needs []inspector.Cursor) {
	sites := x.model.Sites(r.f)
	if !slices.ContainsFunc(x.sitesIn(r), func(site blocking.Site) bool { return !reads(site) }) {
		return nil
	}
	for _, next := range followers(r.last) {
		isSlow := slices.ContainsFunc(sites, func(site blocking.Site) bool { return within(site.Node, next.Node()) })
		if !isSlow && x.Of(next).Lasting(effects.Log|effects.Exit, r.f.Cursor) != "" {
			needs = append(needs, next)
		}
	}
	return needs
}

// signalsNeed returns the statements after r that tell another goroutine to go ahead.
func (x *fixer) signalsNeed(r *region) []inspector.Cursor {
	signals := slices.DeleteFunc(slices.Collect(x.Lower(r.f).Instrs()), func(instr ir.Instr) bool { return signalled(instr) == nil })
	return slices.DeleteFunc(followers(r.last), func(next inspector.Cursor) bool {
		return !slices.ContainsFunc(signals, func(instr ir.Instr) bool { return effects.In(instr, next) })
	})
}

// sitesIn returns the slow sites of a region.
func (x *fixer) sitesIn(r *region) []blocking.Site {
	return slices.DeleteFunc(slices.Clone(x.model.Sites(r.f)), func(site blocking.Site) bool { return !within(site.Node, r) })
}

// reads reports whether a site does nothing slow but read.
func reads(site blocking.Site) bool {
	return !slices.ContainsFunc(site.Works, func(w blocking.Work) bool { return w.Kind != kube.APIRead && w.Kind.Blocks() })
}

// writes reports whether a site may change something outside the process.
func writes(site blocking.Site) bool {
	return slices.ContainsFunc(site.Works, func(w blocking.Work) bool {
		return w.Kind != kube.APIRead && w.Kind != kube.Sleep && w.Kind.Blocks()
	})
}

// writesCluster reports whether a site is seen to write to the API server. The
// model does not say what a poll or a retry does, so it looks into those itself.
func (x *fixer) writesCluster(site blocking.Site) bool {
	if site.Call == nil {
		return false
	}
	code := []inspector.Cursor{site.Call.Cursor}
	if helper := site.Call.Only(); helper != nil {
		code = append(code, helper.Cursor)
	}
	for _, c := range code {
		for call := range c.Preorder((*ast.CallExpr)(nil)) {
			if x.Entry(call.Node().(*ast.CallExpr)).Work == kube.APIWrite {
				return true
			}
		}
	}
	return slices.ContainsFunc(site.Works, func(w blocking.Work) bool { return w.Kind == kube.APIWrite })
}
