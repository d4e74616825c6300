package datapanic

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
)

// A fixer makes the fixes of one package.
type fixer struct {
	pass      *analysis.Pass
	pkg       *effects.Package
	info      *types.Info
	callbacks *callback.Result
	editor    *edit.Editor
	tests     *expect.Tests

	crashes map[ast.Node]bool
	drafted map[*callgraph.Func]int // how many drafts edit each
}

// A rewrite turns crashes into errors. It covers all those whose edits are in
// the same functions, so that they share their names and new signatures.
type rewrite struct {
	*fixer
	*edit.Builder
	title string
	crash crash.Crash // the one at hand

	locals []local
	// done has the nodes that are edited already, in a way that must not be repeated.
	done   map[ast.Node]bool
	edited map[*callgraph.Func]bool
	// nested has the lines that go before the second operand of an &&.
	nested map[*ast.BinaryExpr]string
	wide   bool // it edits several files
	grown  []grown
	depth  int      // of a function that would grow now
	later  []func() // edits that must follow those around them
}

// An offer is a fix, or the reason why there is none.
type offer struct {
	*edit.Fix
	whyNot string
}

// fixes returns an offer for each crash.
func fixes(pass *analysis.Pass, crashes []crash.Crash) []offer {
	if len(crashes) == 0 {
		return nil
	}
	x := &fixer{
		pass: pass, pkg: effects.Of(pass), info: pass.TypesInfo, callbacks: callback.Of(pass), editor: edit.New(pass),
		tests: expect.In(pass), crashes: map[ast.Node]bool{}, drafted: map[*callgraph.Func]int{},
	}
	for _, c := range crashes {
		x.crashes[c.At] = true
	}
	offers, drafts := make([]offer, len(crashes)), make([]*rewrite, len(crashes))
	for i, c := range crashes {
		drafts[i], offers[i].whyNot = x.draft(c)
	}
	for _, group := range x.groups(drafts) {
		joint := drafts[group[0]]
		if len(group) > 1 {
			var together []crash.Crash
			for _, i := range group {
				together = append(together, crashes[i])
			}
			// An inner expression must be moved before the one around it.
			slices.SortStableFunc(together, func(a, b crash.Crash) int { return cmp.Compare(a.At.End(), b.At.End()) })
			joint = x.rewrite(together...)
		}
		made := joint.offer()
		for _, i := range group {
			if offers[i] = made; made.Fix == nil && len(group) > 1 {
				offers[i] = drafts[i].offer()
			}
		}
	}
	return offers
}

// mostInFunction is how many fixes of one run may edit a function. The proof of
// each reads all of it, so that more would take quadratic time.
const mostInFunction = 20

// draft returns the rewrite for one crash alone, or else why there is none.
func (x *fixer) draft(c crash.Crash) (*rewrite, string) {
	if c.In == nil || c.Origin.File != "" && c.Origin != c.Chain[0].Place {
		return nil, otherPackage
	}
	isCrowded := func(call *callgraph.Call) bool { return x.drafted[call.In] >= mostInFunction }
	if x.drafted[c.In] >= mostInFunction || !edit.ReturnsError(x.info, c.In.Cursor.Child(c.In.Body)) && slices.ContainsFunc(c.In.Callers, isCrowded) {
		return nil, crowded
	}
	r := x.rewrite(c)
	for f := range r.edited {
		x.drafted[f]++
	}
	if r.Withheld() != "" {
		return nil, r.Withheld()
	}
	return r, ""
}

// groups returns the drafts that edit a function in common, by index. A fix does
// not wait for one that the user has not asked for, or that the driver cannot apply.
func (x *fixer) groups(drafts []*rewrite) [][]int {
	type key struct {
		*callgraph.Func
		withheld bool
	}
	leader := make([]int, len(drafts))
	find := func(i int) int {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	first := map[key]int{}
	for i, draft := range drafts {
		if leader[i] = i; draft == nil {
			continue
		}
		for f := range draft.edited {
			k := key{f, draft.Check() != "" && !x.pkg.Settings.UnsafeFixes || draft.wide && x.pkg.Settings.Golangci}
			if j, ok := first[k]; ok {
				leader[find(i)] = find(j)
			} else {
				first[k] = i
			}
		}
	}
	groups := make([][]int, len(drafts))
	for i, draft := range drafts {
		if draft != nil {
			groups[find(i)] = append(groups[find(i)], i)
		}
	}
	return slices.DeleteFunc(groups, func(group []int) bool { return group == nil })
}

// rewrite makes the edits for some crashes.
func (x *fixer) rewrite(crashes ...crash.Crash) *rewrite {
	r := &rewrite{
		fixer: x, Builder: x.editor.Fix(crashes[0].In.Cursor),
		done: map[ast.Node]bool{}, edited: map[*callgraph.Func]bool{}, nested: map[*ast.BinaryExpr]string{},
	}
	for _, r.crash = range crashes {
		// One call may lead to several sites.
		if !r.done[r.crash.At] {
			r.done[r.crash.At] = true
			r.moveTo(r.crash.In)
			r.crash.In.Do(r.fixCrash)
		}
	}
	r.grow()
	return r
}

// moveTo has the edits that follow go to the file of f.
func (r *rewrite) moveTo(f *callgraph.Func) {
	r.wide = r.wide || r.In(f.Cursor) != r.Builder
	r.Builder = r.In(f.Cursor)
}

func (r *rewrite) offer() offer {
	fix := r.Done(r.title)
	return offer{fix, r.Withheld()}
}

func (r *rewrite) fixCrash() {
	c := r.crash
	at, _ := c.In.Cursor.FindNode(c.At)
	switch test := r.tests.Panic(c.In); {
	case test != "" && !c.Exits:
		r.Withhold(fmt.Sprintf(testWantsPanic, test))
	case c.Cause == taint.Errors && r.wouldResend(c.In):
		r.Withhold(resendsStale)
	case c.Cause == taint.Tombstone:
		r.tombstone(at)
	default:
		r.replace(at)
	}
}

// replace turns the crash at hand into an error.
func (r *rewrite) replace(at inspector.Cursor) {
	e, isCall := at.Node().(*ast.CallExpr)
	switch call := r.pkg.CallAt(e); {
	case !isCall:
		r.assertion(at)
	case r.pkg.NeverReturns(e) || r.crash.Form == crash.Stop && len(r.crash.Chain) == 1:
		if len(r.crash.Chain) > 1 {
			r.Unsafe(fmt.Sprintf(lastWords, r.crash.Chain[0].Name))
		}
		r.stop(call)
	default:
		r.must(call)
	}
}

// name gives the fix its title, unless an earlier crash has.
func (r *rewrite) name(title string) { r.title = cmp.Or(r.title, title) }

// wouldResend reports whether f is an attempt that updates an object without reading it.
func (x *fixer) wouldResend(f *callgraph.Func) bool {
	does := func(verb kube.Verb) bool {
		return slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool { return kube.Lookup(c.Callee).Request.Verb == verb })
	}
	e, _ := f.Cursor.Parent().Node().(*ast.CallExpr)
	return x.pkg.CallAt(e) != nil && kube.Lookup(x.pkg.CallAt(e).Callee).Retries() && does(kube.Update) && !does(kube.Get)
}
