package datapanic

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// likeOthers leaves a function that returns no error as it has last done after one:
//
//	if err != nil {                             if err != nil {
//		return nil, framework.AsStatus(err)         klog.ErrorS(err, "decoding")
//	}                                               continue
//	                                            }
func (r *rewrite) likeOthers(f *callgraph.Func, at inspector.Cursor, err string) exit {
	for _, jump := range r.earlierExits(f, at) {
		var uses []ast.Node
		for use, v := range stmt.Vars(r.info, jump) {
			if kube.IsError(v.Type()) && v == r.failed(jump) {
				uses = append(uses, use.Node())
			} else if v.Kind() == types.LocalVar {
				return exit{}
			}
		}
		switch loop, _ := innermostLoop(f, at); {
		case stmt.IsContinue(jump):
			r.Unsafe(likeEarlier)
			return exit{loop, []string{r.loggedLike(jump, at, err), "continue"}}
		case len(uses) == 1:
			r.Unsafe(likeEarlier)
			rest, asText := strings.CutPrefix(r.Text(edit.Range(uses[0].End(), jump.Node().End())), ".Error()")
			if asText {
				err = r.errorText(at, err)
			}
			return exit{f.Cursor, []string{r.Text(edit.Range(jump.Node().Pos(), uses[0].Pos())) + err + rest}}
		}
	}
	return exit{}
}

// loggedLike logs err with the function that has logged the error before a jump, if that is one like klog.ErrorS.
func (r *rewrite) loggedLike(jump, at inspector.Cursor, err string) string {
	line, _ := jump.PrevSibling()
	for c, e := range stmt.Own[*ast.CallExpr](line) {
		call := r.pkg.CallAt(e)
		if call == nil || call.Receiver() != nil || c.Parent() != line || !kube.Lookup(call.Callee).Reports() {
			continue
		}
		if params := call.Callee.Type().Underlying().(*types.Signature).Params(); params.Len() == 3 && kube.IsError(params.At(0).Type()) {
			return r.Qualify(at, call.Callee.Pkg().Path(), call.Callee.Name()) + "(" + err + `, "Skipping an invalid item")`
		}
	}
	return r.logged(at, err)
}

// skipsFailures reports whether the loop around a place logs an error and goes on.
func (r *rewrite) skipsFailures(f *callgraph.Func, at inspector.Cursor) bool {
	exits := r.earlierExits(f, at)
	return len(exits) > 0 && stmt.IsContinue(exits[0])
}

// earlierExits returns the returns, and the continues of the range around a
// place, that follow an error and its log lines on the way there. The last comes first.
func (r *rewrite) earlierExits(f *callgraph.Func, at inspector.Cursor) (exits []inspector.Cursor) {
	loop, _ := innermostLoop(f, at)
	_, inRange := loop.Node().(*ast.RangeStmt)
	for _, earlier := range slices.Backward(before(f.Cursor, at)) {
		test, ok := earlier.Node().(*ast.IfStmt)
		if !ok || len(test.Body.List) == 0 {
			continue
		}
		jump, _ := earlier.Child(test.Body).LastChild()
		_, returns := jump.Node().(*ast.ReturnStmt)
		returns = returns && !stmt.Has[*ast.BasicLit](jump) // its words are about the earlier error
		logs := r.pkg.Of(stmt.Before(jump)...)
		skips := inRange && stmt.IsContinue(jump) && loop.Contains(jump) && logs.Has(effects.Log) && r.failed(jump.Parent()) != nil
		if (returns || skips) && logs.Lasting(effects.Log) == "" {
			exits = append(exits, jump)
		}
	}
	return exits
}
