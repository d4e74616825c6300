package report

import (
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// A Finding is one cause of a bug, as reached by one route. A rule returns one
// for each pair, and does not group them:
//
//	func Reconcile(...) {
//		tier := plans.TierOf(cm.Data["plan"]) // At, and the first step of Chain
//	}
//
//	func TierOf(plan string) string {
//		panic("the plan has no tier") // Origin, and the last step of Chain
//	}
//
// Findings with the same Cause, the same line to change and the same last step
// are reported once, with their routes as related positions. Two that also have
// the same At are two bugs if their messages differ, as when one call changes
// two objects.
//
// An ignore comment on At, on Origin or on a step of Chain excuses one route, as
// does a baseline entry, and the report goes when no route is left.
type Finding struct {
	// At is where the route lies in the package being analysed. Users' ignore
	// comments and baselines are tied to it, so it stays where a release has
	// put it. To report somewhere else, set Origin.
	At analysis.Range

	// Origin is the code that must change, if that is not At.
	//
	// It may lie in an imported package. An analyzer cannot report there, so go
	// vet and golangci-lint show the first route of each importer. The command
	// joins those at Origin. Such a finding has no fix.
	Origin chain.Place

	// Cause tells this bug from others of the rule in the same function: its
	// kind and what it strikes, such as "api-write Secret.Delete" or
	// "must resource.MustParse". Baselines store it, so it never changes once
	// released. It holds no wording, no line and no name that the user chose
	// for a variable or a helper. Bugs that are alike may share one.
	Cause string

	// Subject is set for a bug that has several causes and one remedy. Findings
	// with the same Origin and Subject are one report, with a route each, in the
	// rule's order. Each keeps its Cause, so that a baseline hides no new one.
	Subject string

	// Message is one lower-case sentence; the rule's name is added to it.
	Message string

	// Before is one of the ways by which the program or its data gets to At.
	// There may be others, so a comment on it excuses nothing.
	Before chain.Chain
	// Chain leads from At to the harm. It may be empty if that is done at At.
	Chain chain.Chain

	// Fix edits the package of the code that must change. Of several routes'
	// fixes the first is taken, so each must serve them all.
	Fix *edit.Fix
	// NoFix says in one line why Fix is nil, and what to do by hand.
	NoFix string
}

// A Bug is what the findings of one report have in common.
type Bug struct {
	// Origin is the code that must change.
	Origin  chain.Place
	Subject string
	// Cause and Harm, the last step on the way, are set if there is no subject.
	Cause string
	Harm  chain.Place
	// Nth tells apart the bugs that share all that, and a route.
	Nth int
}
