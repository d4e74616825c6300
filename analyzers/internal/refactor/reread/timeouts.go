package reread

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// hidesTimeouts reports whether the helper returns nil if its first attempt ends with a context's error.
func (r *rewrite) hidesTimeouts() bool {
	return r.Helper.Valid() && kube.IsClientGoRetry(r.Pkg.Call(r.Helper).Callee) && attempt.HidesTimeouts(r.b)
}

// hidesFailedRead reports whether the function's read, as it is, could time out inside the helper and pass for success.
func (r *rewrite) hidesFailedRead() bool {
	return r.hidesTimeouts() && len(r.exits(r.readStep())) > 0 && r.kindOf(r.origin.read.call)&dataflow.TheError != 0
}

// canKeepTimeout reports whether there is a place for the lines of keepTimeout, and the
// read's guards would not miss the timeout. Those that ask only for the server's reasons do not.
func (r *rewrite) canKeepTimeout() bool {
	read, guards := r.origin.read, r.readStep().nodes
	if guard, ok := guards[0].Node().(*ast.IfStmt); ok && stmt.Guards(r.info, guard, r.readError()) {
		guards = slices.Concat(stmt.In(guards[0].Child(guard.Body)), guards[1:])
	} else if guards[0] == read.assign && r.readError() != nil {
		guards = guards[1:]
	} else {
		return false
	}
	asks := func(c inspector.Cursor) bool {
		return r.calls(c, func(e *kube.Entry) bool { return e.Reason == "" && !e.Reports() && !e.NewError })
	}
	return r.Pkg.Handling(read.call).TestsOthers == "" || !slices.ContainsFunc(guards, asks)
}

// keepTimeout adds to the first statement of the function's read, which moves to at:
//
//	if wait.Interrupted(err) {
//		err = fmt.Errorf("getting pod: %v", err)
//	}
func (r *rewrite) keepTimeout(b *edit.Builder, first, at inspector.Cursor) (after string) {
	err := r.readError().Name()
	lines := fmt.Sprintf("if %s(%s) {\n%[2]s = %s\n}", r.b.Member(at, kube.Interrupted), err, r.asText(at, err))
	if guard, ok := first.Node().(*ast.IfStmt); ok {
		b.Prepend(guard.Body, lines)
		return ""
	}
	return lines + "\n"
}

// failRead fails with the error of a new read.
func (r *rewrite) failRead(at inspector.Cursor, err string) string {
	if r.hidesTimeouts() {
		err = r.asText(at, err)
	}
	return r.fail(at, err)
}

// asText returns an error that says what err does, and is no timeout. It ends in a comment.
func (r *rewrite) asText(at inspector.Cursor, err string) string {
	return fmt.Sprintf(`%s(%q, %s) // not %%w: this client-go's retry takes a timeout for success`, r.b.Member(at, kube.Errorf), "getting "+r.object.text+": %v", err)
}
