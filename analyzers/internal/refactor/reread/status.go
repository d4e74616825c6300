package reread

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/attempt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

const statusField = "Status"

// sendsOwnStatus reports whether the attempt does not read, and only replaces the
// status of a custom resource. That has one writer as a rule, unlike a Pod's or a Node's.
func (r *rewrite) sendsOwnStatus() bool {
	if r.sent.place.Var == nil || r.own != nil || r.bug.Kind != retry.Stale || r.Form == attempt.SecondWrite || !kube.IsCustom(r.sent.typ) || kube.IsBuiltIn(r.sent.typ) {
		return false
	}
	if field, _, _ := types.LookupFieldOrMethod(r.sent.typ, true, nil, statusField); field == nil || stmt.Declares(r.sent.place.Var, r.Stmts...) {
		return false
	}
	write := r.Pkg.CallAt(r.Write.Node().(*ast.CallExpr))
	var writer types.Object
	if chained, ok := write.Receiver().(*ast.CallExpr); ok && r.Pkg.CallAt(chained) != nil {
		writer = r.Pkg.CallAt(chained).Callee
	}
	return kube.Lookup(write.Callee).Request.Verb == kube.Update && kube.EndpointOf(write.Callee, writer, "") == kube.StatusEndpoint
}

// carryStatus has a conflict lead to a new read, which gets the status that was to be written:
//
//	latest.Status = widget.Status
//	*widget = *latest
func (r *rewrite) carryStatus() (title string) {
	r.claim()
	r.object, r.carried = r.sent, statusField
	if _, from := r.findOrigin(r.sent); from.older != nil && r.isDeepCopy(from.at) {
		r.origin.at = from.at // the copy is the function's own
	}
	if r.IsAssertion() || !r.idempotent(r.BeforeWrite()) {
		r.withhold(changeTwice, r.object.text)
	}
	r.unsafe(ownStatus, r.object.text)
	r.refresh()
	return fmt.Sprintf("Put the status of %s on a new read after a conflict", r.object.text)
}
