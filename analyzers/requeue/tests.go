package requeue

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
)

// A request is what a Result asks for.
type request struct {
	requeue, delay bool
	// length is that of the delay, or 0 if it is no constant.
	length int64
	// known is false for a Result that may ask for anything.
	known bool
}

// An expected is the outcome that one case of a test insists on.
type expected struct {
	request
	fails bool
	// words are those of the test about the error, in lower case.
	words string
}

// spareTests withholds the fix of some code if it breaks a case of a test that runs it.
func (c checker) spareTests(b *edit.Builder, at inspector.Cursor, reason string, breaks func(expected) bool) {
	for _, run := range c.tests.Runs(c.pkg.Enclosing(at)) {
		results := gotype.All(c.pkg.Info.TypeOf(run.Expr))
		if i := slices.IndexFunc(results, kube.IsResult); i >= 0 {
			if slices.ContainsFunc(run.Cases(), func(each expect.Case) bool { return breaks(c.expectedBy(each, i, len(results)-1)) }) {
				b.Withhold(fmt.Sprintf(reason, run.Test))
			}
		}
	}
}

// expectedBy reads the checks of a call's Result and of its error, which are given by their indexes.
func (c checker) expectedBy(each expect.Case, result, err int) (e expected) {
	for _, want := range each.Wants(result) {
		switch {
		case want.Zero:
		case want.Field == kube.Requeue:
			e.requeue = true
		case want.Field == kube.RequeueAfter:
			e.delay, e.length = true, c.length(want.Value)
		case want.Field == "":
			e.request = c.asked(want.Value)
		}
	}
	onError := each.Wants(err)
	e.fails = len(onError) == 0
	for _, want := range onError {
		if !want.Zero {
			e.fails, e.words = true, e.words+strings.ToLower(each.Test+types.ExprString(want.Check)+each.Words(want))
		}
	}
	return e
}

var notFound, ownNotFound = regexp.MustCompile(`not ?found`), regexp.MustCompile(`(is|object|resource|reconcile)[ _]?not ?found`)

// isNotFound reports whether the error is to be a NotFound, and is not said to be that of another kind.
func (e expected) isNotFound(kind string) bool {
	return ownNotFound.MatchString(e.words) || notFound.MatchString(e.words) && strings.Contains(e.words, strings.ToLower(kind))
}

// asked returns what a Result asks for. It may be nil.
func (c checker) asked(result ast.Expr) request {
	if path, ok := access.Of(c.pkg.Info, result); ok && path.Steps == "" && len(c.pkg.Stores(path.Var)) == 1 {
		result = c.pkg.Stores(path.Var)[0].Value
	}
	literal, ok := result.(*ast.CompositeLit)
	if !ok {
		return request{requeue: true, delay: true}
	}
	requeue, delay := expect.Field(c.pkg.Info, literal, kube.Requeue), expect.Field(c.pkg.Info, literal, kube.RequeueAfter)
	flag := c.pkg.Info.Types[requeue].Value
	return request{
		requeue: requeue != nil && flag != constant.MakeBool(false), delay: delay != nil,
		length: c.length(delay), known: requeue == nil || flag != nil,
	}
}

// length returns the value of a constant delay, or 0. The expression may be nil.
func (c checker) length(delay ast.Expr) (nanoseconds int64) {
	if value := c.pkg.Info.Types[delay].Value; value != nil && constant.ToInt(value).Kind() == constant.Int {
		nanoseconds, _ = constant.Int64Val(constant.ToInt(value))
	}
	return nanoseconds
}
