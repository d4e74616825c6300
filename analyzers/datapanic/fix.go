package datapanic

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/crash"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// A fixer makes the fixes of one package.
type fixer struct {
	pkg       *callgraph.Package
	info      *types.Info
	callbacks *callback.Result
	editor    *edit.Editor

	faulty map[ast.Node]bool
	// mendable has the faults that are known to have a fix.
	mendable map[ast.Node]bool
	survives map[*callgraph.Func]bool
	methods  map[string]bool // of the interfaces that the package spells out
}

// A mend is one fix in the making. It covers all the faults whose edits are in
// the same functions, so that they share their names and new signatures.
type mend struct {
	*fixer
	*edit.Builder
	title string
	cause taint.Kind // of the fault at hand

	locals    []local
	nested    map[ast.Node]bool // the if statements that were split
	unwrapped map[*types.Var]bool
	removed   map[ast.Node]bool        // the statements that are gone
	forgets   map[*callgraph.Func]bool // the workers that gain a Forget
	edited    []*callgraph.Func
	depth     map[*callgraph.Func]int // of a grown function above its fault
	grown     []*callgraph.Func       // that gain an error result
	later     []func()                // edits that must follow those around them
}

// fixes returns the fix of each fault that has one.
func fixes(pass *analysis.Pass, faults []crash.Fault) map[ast.Node]*edit.Fix {
	x := &fixer{
		pkg: index.Of(pass), info: pass.TypesInfo, callbacks: callback.Of(pass), editor: edit.New(pass),
		faulty: map[ast.Node]bool{}, mendable: map[ast.Node]bool{},
	}
	for _, fault := range crash.Of(pass) {
		x.faulty[fault.At.Node()] = true
	}
	// An inner expression must be moved before the one around it.
	faults = slices.SortedFunc(slices.Values(faults), func(a, b crash.Fault) int { return cmp.Compare(a.At.Node().End(), b.At.Node().End()) })
	found := map[ast.Node]*edit.Fix{}
	for _, group := range x.groups(faults, x.drafts(faults)) {
		group[0].In.Do(func() {
			if m := x.mend(group...); m != nil {
				fix := m.Done(m.title)
				for _, fault := range group {
					found[fault.At.Node()] = fix
				}
			}
		})
	}
	return found
}

// drafts mends each fault on its own, where that can be done. A fault whose
// error would end in another can be mended once that one is.
func (x *fixer) drafts(faults []crash.Fault) []*mend {
	drafts := make([]*mend, len(faults))
	for more := true; more; {
		more, x.survives = false, map[*callgraph.Func]bool{}
		for i, fault := range faults {
			if drafts[i] != nil || fault.In == nil {
				continue
			}
			if fault.In.Do(func() { drafts[i] = x.mend(fault) }); drafts[i] != nil {
				more, x.mendable[fault.At.Node()] = true, true
			}
		}
	}
	return drafts
}

// groups puts the faults whose drafts edit a function in common together. A safe
// fix does not wait for an unsafe one that the user has not asked for.
func (x *fixer) groups(faults []crash.Fault, drafts []*mend) [][]crash.Fault {
	type key struct {
		*callgraph.Func
		withheld bool
	}
	leader := make([]int, len(faults))
	find := func(i int) int {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	first := map[key]int{}
	for i, draft := range drafts {
		leader[i] = i
		if draft == nil {
			continue
		}
		for _, f := range draft.edited {
			k := key{f, draft.Check() != "" && !x.pkg.Settings.UnsafeFixes}
			if j, ok := first[k]; ok {
				leader[find(i)] = find(j)
			} else {
				first[k] = i
			}
		}
	}
	groups := make([][]crash.Fault, len(faults))
	for i, draft := range drafts {
		if draft != nil {
			groups[find(i)] = append(groups[find(i)], faults[i])
		}
	}
	return slices.DeleteFunc(groups, func(group []crash.Fault) bool { return group == nil })
}

// mend makes the edits for faults of one file, or returns nil.
func (x *fixer) mend(faults ...crash.Fault) *mend {
	m := &mend{
		fixer: x, Builder: x.editor.Fix(faults[0].At),
		nested: map[ast.Node]bool{}, unwrapped: map[*types.Var]bool{},
		removed: map[ast.Node]bool{}, forgets: map[*callgraph.Func]bool{}, depth: map[*callgraph.Func]int{},
	}
	for _, fault := range faults {
		if !m.fault(fault) {
			return nil
		}
	}
	if !m.grow() {
		return nil
	}
	return m
}

func (m *mend) fault(f crash.Fault) bool {
	m.cause = f.Cause
	switch {
	case f.Cause&taint.Failure != 0 && m.wouldResend(f.In):
		return false
	case f.Cause == taint.Tombstone:
		return m.tombstone(f)
	case f.Always:
		m.Unsafe("check that nothing needs what the callee does before it stops")
	case len(f.Inside) > 0 || f.Form == crash.Must:
		call, ok := f.At.Node().(*ast.CallExpr)
		return ok && m.must(m.pkg.CallAt(call))
	case f.Form == crash.Assertion:
		return m.assertion(f.In, f.At)
	}
	return m.stop(m.pkg.CallAt(f.At.Node().(*ast.CallExpr)))
}

// name gives the fix its title, unless an earlier fault has.
func (m *mend) name(title string) {
	if m.title == "" {
		m.title = title
	}
}

// wouldResend reports whether f is an attempt that updates an object without
// reading it, so that returning a conflict would make a stale retry of it.
func (x *fixer) wouldResend(f *callgraph.Func) bool {
	does := func(verb kube.Verb) bool {
		return slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool { op := kube.Lookup(c.Callee).Request; return op.Verb == verb })
	}
	return f.Obj == nil && len(x.callersOf(f)) > 0 && does(kube.Update) && !does(kube.Get)
}
