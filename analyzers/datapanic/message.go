package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// A wording holds the words for one kind of data.
type wording struct {
	// key is stored in baselines.
	key string
	// asserted says what an asserted value is, and subject what leads to a call.
	asserted, subject string
	trigger           string
}

var wordings = map[taint.Kind]wording{
	taint.Tombstone: {"tombstone", "can be a tombstone", "a tombstone leads", "one missed delete"},
	taint.Emptied:   {"empty-tombstone", "is nil in some tombstones", "a tombstone without an object leads", "one missed delete"},
	taint.Event:     {"event", "is a Status in an Error event", "a watch's Error event leads", "an expired watch"},
	taint.Transport: {"client-error", "need not come from the API server", "a client's error leads", "a timeout or a refused connection"},
	taint.Dynamic:   {"unstructured", "is unstructured content", "unstructured content of another type leads", "one bad object"},
	taint.Errors:    {"api-error", "", "an error from the API server leads", "one failed request"},
	taint.Content:   {"content", "", "cluster data can lead", "one bad object"},
}

func cause(c crash.Crash) string {
	switch c.Form {
	case crash.Assertion:
		return "assertion-" + wordings[c.Cause].key
	case crash.Must:
		return "must " + c.Name
	}
	return "stop " + c.Name
}

// message names the thing, the consequence and the remedy.
func message(c crash.Crash) string {
	words := wordings[c.Cause]
	var thing string
	switch {
	case c.Form == crash.Assertion:
		thing = fmt.Sprintf("`%s` is asserted without a check but %s", c.Name, words.asserted)
	case c.Form == crash.Must && c.Cause == taint.Content:
		thing = fmt.Sprintf("`%s` is given cluster data%s", c.Name, operand(c))
	case c.Name == "panic":
		thing = words.subject + " to a panic"
	default:
		thing = fmt.Sprintf("%s to `%s`", words.subject, c.Name)
	}
	if way := functions(c); len(way) > 1 {
		thing += " (" + way.String() + ")"
	}
	return fmt.Sprintf("%s, so %s %s; %s", thing, words.trigger, consequence(c), remedy(c))
}

// functions returns the functions on the way to a crash. A literal has the name of the one around it.
func functions(c crash.Crash) chain.Chain {
	steps := slices.Concat(c.Reach.Chain, c.Chain[:len(c.Chain)-1])
	return slices.CompactFunc(steps, func(a, b chain.Step) bool { return a.Name == b.Name })
}

// operand names the argument of a Must call, if it is short enough to help.
func operand(c crash.Crash) string {
	const longest = 48
	call, ok := c.At.(*ast.CallExpr)
	if !ok || len(c.Chain) > 1 || len(call.Args) != 1 || len(types.ExprString(call.Args[0])) > longest {
		return ""
	}
	return " in `" + types.ExprString(call.Args[0]) + "`"
}

func consequence(c crash.Crash) string {
	switch {
	case c.Exits:
		return "ends the process"
	case c.Reach.Outcome == crash.Crashes:
		return "crashes the process from " + withArticle(c.Reach.Root)
	case c.Reach.Outcome == crash.FailsReconcile:
		return "aborts Reconcile with a panic that controller-runtime has to recover"
	case c.Reach.Outcome == crash.FailsRequest:
		return "fails the request with a panic that the server has to recover"
	}
	return "panics whatever calls it"
}

func withArticle(noun string) string {
	switch {
	case noun == "Reconcile":
		return noun
	case strings.ContainsAny(noun[:1], "aeiouH"):
		return "an " + noun
	}
	return "a " + noun
}

func remedy(c crash.Crash) string {
	switch {
	case c.Cause == taint.Tombstone:
		return "unwrap `cache.DeletedFinalStateUnknown` first"
	case c.Cause == taint.Transport:
		return "use `errors.As` or the comma-ok form"
	case c.Form == crash.Assertion:
		return "use the comma-ok form and handle the other case"
	case c.Cause == taint.Emptied:
		return "log it and return"
	case c.Variant != "":
		return "use `" + c.Variant + "` and return its error"
	case c.Cause == taint.Errors:
		return "return the error and let the work be retried"
	}
	return "return an error instead"
}
