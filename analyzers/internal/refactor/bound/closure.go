package bound

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/outcome"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

func (r *rewrite) helper() string {
	if r.retried == r.Conflict() {
		return "RetryOnConflict"
	}
	return "OnError"
}

// call returns the call of client-go's helper for a func() error.
func (r *rewrite) call(at inspector.Cursor, pause ast.Expr, attempt string) string {
	b := r.b
	backoff := b.Qualify(at, kube.RetryPath, "DefaultBackoff")
	if r.sleeps { // the round keeps its own pauses
		backoff = b.Qualify(at, kube.RetryPath, "DefaultRetry")
	}
	if pause == nil && len(r.pauses) > 0 {
		pause = r.pause()
	}
	if pause != nil {
		backoff = b.Qualify(at, kube.WaitPath, "Backoff") + "{Steps: 5, Duration: " + r.b.Text(pause) + ", Jitter: 0.1}"
	}
	if r.retried != r.Conflict() {
		backoff += ", " + r.predicate(at)
	}
	return b.Qualify(at, kube.RetryPath, r.helper()) + "(" + backoff + ", " + attempt + ")"
}

// predicate returns a func(error) bool that accepts the errors which were retried.
func (r *rewrite) predicate(at inspector.Cursor) string {
	everything := r.retried&outcome.Other != 0
	var names []string
	for _, test := range r.Tests {
		if (r.retried&test.Kind != 0) != everything {
			names = append(names, r.b.Qualify(at, test.Func.Pkg().Path(), test.Func.Name()))
		}
	}
	switch {
	case everything && names == nil:
		return "func(error) bool { return true }"
	case everything:
		return "func(err error) bool {\nreturn !" + strings.Join(names, "(err) && !") + "(err)\n}"
	case len(names) == 1:
		return names[0]
	}
	return "func(err error) bool {\nreturn " + strings.Join(names, "(err) || ") + "(err)\n}"
}

// rewriteRound makes the round return its error where it used to start again,
// after the statement next if there is one.
func (r *rewrite) rewriteRound(next string) {
	saved := map[inspector.Cursor]string{}
	again := func(s outcome.State, at inspector.Cursor) string {
		switch {
		case s.Err != nil:
			if at.Valid() && r.b.Lookup(at, s.Err.Name()) != s.Err {
				r.b.Refuse()
			}
			return next + "return " + s.Err.Name()
		case !s.Overwriter.Valid():
			r.b.Refuse()
		case saved[s.Overwriter] == "":
			holder := stmt.Holding(s.Overwriter)
			saved[s.Overwriter] = r.b.Name(holder, "conflict", "writeErr")
			r.b.InsertBefore(holder, saved[s.Overwriter]+" := "+r.At[s.Overwriter].Err.Name())
		}
		return next + "return " + saved[s.Overwriter]
	}
	for _, c := range r.jumps {
		r.becomes[c] += again(r.At[c], c)
	}
	if r.loopsAtEnd() {
		r.end = again(r.End, inspector.Cursor{})
	} else if r.End.Kinds != 0 {
		r.end = "return nil"
	}
	for c, text := range r.becomes {
		r.b.Replace(c.Node(), text)
	}
	for _, c := range r.pauses {
		r.delete(c)
	}
	r.tidy()
}

// bodyText returns the rewritten round, which stands from pos up to end.
func (r *rewrite) bodyText(pos, end token.Pos) string {
	return strings.TrimSpace(strings.TrimSpace(r.b.Text(edit.Range(pos, end))) + "\n" + r.end)
}

// A result is a variable that carries one of the function's results out of the closure.
type result struct{ name, zero, declaration string }

// carryResults rewrites the return statements for a closure that returns only
// the error. Other results go through variables, unless they are always zero.
func (r *rewrite) carryResults(at inspector.Cursor, returns map[inspector.Cursor]*ast.ReturnStmt) []result {
	all := r.fn.Sig.Results()
	n := all.Len()
	if r.returnsError() {
		n--
	} else if n > 0 {
		r.b.Refuse() // there is no true result for running out of tries
	}
	results := make([]result, n)
	for i := range results {
		results[i].zero = r.b.Zero(at, all.At(i).Type())
		if r.named {
			results[i].name = all.At(i).Name()
		}
	}
	for _, c := range r.exits {
		ret, text := returns[c], ""
		if r.named && len(ret.Results) == 0 {
			r.becomes[c] = "return " + all.At(n).Name()
			continue
		}
		for i := range results {
			res := &results[i]
			if r.named && r.b.Lookup(c, res.name) != all.At(i) {
				r.b.Refuse()
			}
			// An exit whose error is now retried may have set the variable.
			if !r.named && r.isZero(ret.Results[i]) && (res.name == "" || r.retried == r.Conflict()) {
				continue
			}
			if res.name == "" {
				res.name = r.b.Name(at, "result", "stored")
				res.declaration = "var " + res.name + " " + r.b.Type(at, all.At(i).Type()) + "\n"
			}
			text += res.name + " = " + r.b.Text(ret.Results[i]) + "\n"
		}
		if r.becomes[c] = text + "return nil"; r.returnsError() {
			r.becomes[c] = text + "return " + r.b.Text(ret.Results[n])
		}
	}
	return results
}

func (r *rewrite) isZero(e ast.Expr) bool {
	if literal, ok := e.(*ast.CompositeLit); ok {
		_, isStruct := r.info.TypeOf(e).Underlying().(*types.Struct)
		return isStruct && len(literal.Elts) == 0 && literal.Type != nil && r.resultTypeOf(e)
	}
	value := r.info.Types[e].Value
	return stmt.IsNil(r.info, e) || value != nil && r.resultTypeOf(e) && slices.Contains([]string{"0", `""`, "false"}, value.ExactString())
}

// resultTypeOf reports whether a returned expression is not wrapped in an interface.
func (r *rewrite) resultTypeOf(e ast.Expr) bool {
	c, _ := r.fn.Cursor.FindNode(e)
	return c.ParentEdgeKind() == edge.ReturnStmt_Results && !types.IsInterface(r.fn.Sig.Results().At(c.ParentEdgeIndex()).Type())
}

func (r *rewrite) returnsError() bool { return edit.ReturnsError(r.info, r.write) }

// run returns the statements that run the retry and deliver its error: before,
// and then the expression err.
func (r *rewrite) run(at inspector.Cursor, body string) (before, err string) {
	closure := "func() error {\n" + body + "\n}"
	if !kube.RetryHidesCancellation(r.b.Version(kube.ClientGoModule)) {
		return "", r.call(at, nil, closure)
	}
	// A round of one line that only returns a value needs no closure of its own.
	attempt, short := strings.CutPrefix(body, "return ")
	if !short || strings.Contains(attempt, "\n") {
		name := r.b.Name(at, "attempt", "tryOnce")
		before, attempt = name+" := "+closure+"\n", name+"()"
	}
	last, helperErr := r.b.Name(at, "lastErr"), r.b.Name(at, "retryErr")
	return before +
		"// The helper of client-go 0.34 to 0.36 returns nil when the first attempt is cancelled.\n" +
		"var " + last + " error\n" +
		"if " + helperErr + " := " + r.call(at, nil, "func() error {\n"+last+" = "+attempt+"\nreturn "+last+"\n}") + "; " + helperErr + " != nil {\n" +
		last + " = " + helperErr + "\n}\n", last
}

// runLast returns the statements that run the retry as the last thing that the function does.
func (r *rewrite) runLast(at inspector.Cursor, body string, results []result) string {
	before, err := r.run(at, body)
	if !r.returnsError() {
		return before + r.onFailure(at, err, "")
	}
	declarations, values := "", ""
	for _, res := range results {
		declarations += res.declaration
		values += cmp.Or(res.name, res.zero) + ", "
	}
	if before == "" && slices.ContainsFunc(results, func(res result) bool { return res.name != "" }) { // the results are read after the call
		name := r.b.ErrorName(at, "retryErr")
		before, err = name+" := "+err+"\n", name
	}
	return declarations + before + "return " + values + err
}

// onFailure returns the if statement that returns or reports the error of the retry.
func (r *rewrite) onFailure(at inspector.Cursor, err, leave string) string {
	name := r.b.ErrorName(at, "retryErr")
	if r.returnsError() {
		leave = r.b.Return(r.write, name)
	} else {
		r.unsafe = true
		leave = strings.TrimSpace(r.b.Qualify(at, kube.UtilRuntimePath, "HandleError") + "(" + name + ")\n" + leave)
	}
	return "if " + name + " := " + err + "; " + name + " != nil {\n" + leave + "\n}"
}
