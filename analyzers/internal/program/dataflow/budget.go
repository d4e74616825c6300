package dataflow

import (
	"fmt"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// steps is what a model may spend on one function. It is the only bound of the
// analysis: it ends a run that would take minutes, and never changes a result.
const steps = 20_000_000

// A Budget counts the work that a model does for one function.
type Budget struct {
	f     *callgraph.Func
	spent int
}

// NewBudget returns a full budget for f.
func NewBudget(f *callgraph.Func) *Budget { return &Budget{f: f} }

// Spend counts n steps. The solver counts instructions and edges; a model counts
// what else can grow, such as the size of its joins. Running out ends the
// analysis of the package; see [callgraph.Catch].
func (b *Budget) Spend(n int) {
	if b.spent += n; b.spent > steps {
		b.f.GiveUp(fmt.Sprintf("takes more than %d steps to analyse, so its package is not checked; split it up", steps))
	}
}

// Keep counts n new entries of a summary. They take memory, and each caller's time.
func (b *Budget) Keep(n int) {
	const entryCost = 200
	b.Spend(max(n, 0) * entryCost)
}
