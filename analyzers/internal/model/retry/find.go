package retry

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A finder runs a package's functions and reports each fault once: in the
// innermost function that has it whatever its caller does.
type finder struct {
	pkg     *callgraph.Package
	program *sketch.Program
	// own holds the faults that each declaration has by itself.
	own      map[string]map[faultKey]bool
	reported map[faultKey]bool
	faults   []Fault
}

type faultKey struct {
	kind          Kind
	first, second *sketch.Node
}

// key is the same for the ways in which callers and callees see one fault.
func (f fault) key() faultKey {
	switch f.kind {
	case Endless, ExhaustionHidden:
		return faultKey{f.kind, f.loop, nil}
	case ResultDropped, Flattened, Swallowed, WrongError, PollStops:
		return faultKey{f.kind, f.cause, nil}
	}
	return faultKey{f.kind, nil, f.write}
}

func find(pkg *callgraph.Package, program *sketch.Program) []Fault {
	d := &finder{pkg: pkg, program: program, own: map[string]map[faultKey]bool{}, reported: map[faultKey]bool{}}
	// One run covers a whole recursion. It starts where the write is, if it can.
	roots := program.Roots()
	slices.SortStableFunc(roots, func(a, b *callgraph.Func) int { return d.rank(a) - d.rank(b) })
	covered := map[*sketch.Func]int{}
	for _, root := range roots {
		if root.Cycle != 0 && covered[program.Of(root)] == root.Cycle {
			continue
		}
		root.Do(func() {
			for fn := range d.search(root).entered {
				if root.Cycle != 0 {
					covered[fn] = root.Cycle
				}
			}
		})
	}
	return d.faults
}

func (d *finder) rank(f *callgraph.Func) int {
	if f.Cycle != 0 && !slices.ContainsFunc(f.Calls, func(c *callgraph.Call) bool {
		op := kube.Lookup(c.Callee).Request
		return op.Verb.Writes()
	}) {
		return 1
	}
	return 0
}

func (d *finder) search(root *callgraph.Func) *run {
	r := simulate(d.program, d.program.Of(root))
	if r.steps > maxSteps {
		d.faults = append(d.faults, Fault{Kind: tooLarge, In: root, Site: root.Cursor})
		return r
	}
	faults := r.faults()
	d.own[r.root.ID] = keys(faults)
	for _, f := range faults {
		key := f.key()
		if key.first == nil {
			key.second = f.site
		}
		if !d.reported[key] && !d.isInherited(root, r, f) {
			d.reported[key] = true
			d.faults = append(d.faults, d.locate(root, r, f))
		}
	}
	return r
}

func keys(faults []fault) map[faultKey]bool {
	set := map[faultKey]bool{}
	for _, f := range faults {
		set[f.key()] = true
	}
	return set
}

// isInherited reports whether a function on the way to the write has the fault by itself.
func (d *finder) isInherited(root *callgraph.Func, r *run, f fault) bool {
	for g := f.frame; g != nil; g = g.parent {
		decl := d.program.Func(g.fn.Decl)
		if decl == nil || decl == r.root || !decl.Traits.MayRetry() || decl.Recursive && root.Cycle != 0 {
			continue
		}
		if d.own[decl.ID] == nil {
			d.own[decl.ID] = keys(simulate(d.program, decl).faults())
		}
		if d.own[decl.ID][f.key()] {
			return true
		}
	}
	return false
}

func (d *finder) locate(root *callgraph.Func, r *run, f fault) Fault {
	at := func(n *sketch.Node) inspector.Cursor {
		cur, _ := d.program.Syntax(n)
		return cur
	}
	out := Fault{
		Kind: f.kind, In: root, Site: at(f.site), Write: at(f.write), Read: at(f.read),
		Loop: at(f.loop), Entry: at(f.entry), Cause: at(f.cause),
	}
	if !out.Entry.Valid() {
		out.Entry = out.Site
	}
	for g := f.frame; g.fn.Decl != r.root.Decl; g = g.parent {
		if g.fn.ID == g.fn.Decl {
			out.Chain = append(out.Chain, d.program.NameOf(g.fn))
		}
	}
	slices.Reverse(out.Chain)
	if call, ok := out.Site.Node().(*ast.CallExpr); ok {
		if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return kube.IsObject(d.pkg.Info.TypeOf(arg)) }); i >= 0 {
			out.Sent = call.Args[i]
		}
	}
	return out
}
