package reread

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// StartsAfresh reports whether a further attempt would send a freshly read
// object that owes nothing to an older one. Only then may a fix make a retry
// fire that does not today. The attempt is a function or a loop around the site.
func StartsAfresh(p *callgraph.Package, f retry.Fault, round inspector.Cursor) bool {
	j := &job{p: p, info: p.Info, write: f.Site, sent: f.Sent, judged: map[*callgraph.Func]*effects{}}
	j.attempt = []inspector.Cursor{round}
	if _, isLabel := round.Node().(*ast.LabeledStmt); isLabel {
		j.attempt = append(j.attempt, stmt.After(stmt.Holding(round))...)
	} else if fn := p.FuncAt(round.Node()); fn != nil {
		j.attempt = stmt.In(round.Child(fn.Body))
	}
	readInside := f.Read.Valid() && (j.inAttempt(f.Read) || f.Write.Valid() && !f.In.Cursor.Contains(f.Read) && !f.In.Cursor.Contains(f.Write))
	sent := j.sentVars()
	if len(sent) == 0 {
		return readInside
	}
	root := sent[len(sent)-1]
	if j.findVersionCopies(sent); len(j.dropped) > 0 {
		return false
	}
	if !readInside && !slices.ContainsFunc(j.reads(root), func(read inspector.Cursor) bool { into, _ := j.readInto(read); return into == root }) {
		return false
	}
	start, end := j.attempt[0].Node().Pos(), f.Site.Node().End()
	for id, v := range stmt.Vars(j.info, f.In.Cursor) {
		old := !stmt.Declares(v, j.attempt...) && types.Identical(gotype.Deref(v.Type()), gotype.Deref(root.Type()))
		if pos := id.Node().Pos(); old && (pos < start || pos < end && v != root) && !j.identifies(id) && j.leadsToCollection(id) {
			return false
		}
	}
	return !slices.ContainsFunc(j.effectsOf(f.In.Cursor).changed, func(c change) bool { return c.Var == root && c.at < start })
}
