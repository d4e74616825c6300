package datapanic

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
)

// message names the thing, the consequence and the remedy.
func message(f crash.Fault) string {
	thing, trigger := cause(f)
	if names := names(f); len(names) > 1 || len(f.Inside) > 0 {
		thing += " (" + strings.Join(names, " → ") + ")"
	}
	return fmt.Sprintf("%s, so %s %s; %s", thing, trigger, consequence(f), remedy(f))
}

func names(f crash.Fault) []string { return slices.Compact(slices.Concat(f.Reach.Chain, f.Inside)) }

// cause says what is wrong, and what it takes to set it off.
func cause(f crash.Fault) (thing, trigger string) {
	call := f.Name
	if call == "panic" {
		call = "a panic"
	}
	asserted := f.Form == crash.Assertion
	choose := func(ifAsserted, otherwise string) string {
		if asserted {
			return fmt.Sprintf(ifAsserted, f.Name)
		}
		return fmt.Sprintf(otherwise, call)
	}
	switch {
	case f.Cause&taint.Tombstone != 0:
		return choose("%s is asserted without a check but can be a tombstone", "a tombstone leads to %s"), "one missed delete"
	case f.Cause&taint.Emptied != 0:
		return choose("%s is asserted without a check but is nil in some tombstones", "a tombstone without an object leads to %s"), "one missed delete"
	case f.Cause&taint.Event != 0:
		return choose("%s is asserted without a check but is a Status in an Error event", "a watch's Error event leads to %s"), "an expired watch"
	case f.Cause&taint.Transport != 0:
		return choose("%s is asserted without a check but need not come from the API server", "a client's error leads to %s"), "a timeout or a refused connection"
	case f.Cause&taint.Untyped != 0:
		return choose("%s is asserted without a check but is unstructured content", "unstructured content of another type leads to %s"), "one bad object"
	case f.Cause&taint.Failure != 0:
		return "an error from the API server leads to " + call, "one failed request"
	case f.Form == crash.Must:
		return call + " is given cluster data" + operand(f), "one bad object"
	}
	return "cluster data can lead to " + call, "one bad object"
}

// operand names the argument of a Must call, if it is short enough to help.
func operand(f crash.Fault) string {
	const longest = 48
	call, ok := f.At.Node().(*ast.CallExpr)
	if !ok || len(f.Inside) > 0 || len(call.Args) != 1 || len(types.ExprString(call.Args[0])) > longest {
		return ""
	}
	return " in " + types.ExprString(call.Args[0])
}

func consequence(f crash.Fault) string {
	switch {
	case f.Exits:
		return "ends the process"
	case f.Reach.Fate == crash.Crashes:
		return "crashes the process from " + withArticle(f.Reach.Root)
	case f.Reach.Fate == crash.FailsReconcile:
		return "aborts Reconcile with a panic that controller-runtime has to recover"
	case f.Reach.Fate == crash.FailsRequest:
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

func remedy(f crash.Fault) string {
	switch {
	case f.Cause&taint.Tombstone != 0:
		return "unwrap cache.DeletedFinalStateUnknown first"
	case f.Cause&taint.Transport != 0:
		return "use errors.As or the comma-ok form"
	case f.Form == crash.Assertion:
		return "use the comma-ok form and handle the other case"
	case f.Cause&taint.Emptied != 0:
		return "log it and return"
	case f.Twin != "":
		return "use " + f.Twin + " and return its error"
	case f.Cause&taint.Failure != 0:
		return "return the error and let the work be retried"
	}
	return "return an error instead"
}
