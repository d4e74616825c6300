package retry

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// A program is what the runs of one package share.
type program struct {
	pkg      *ir.Package
	fset     *token.FileSet
	types    map[types.Type]typeInfo
	does     map[*callgraph.Func]activities
	imported map[types.Object]activities
	// doneByList holds the activities of the lists of targets, which an interface's callers share.
	doneByList map[*callgraph.Target]activities
	nodes      map[chain.Place]ast.Node
	// representatives holds the result of [invocation.distinct], by the list of targets.
	representatives map[*callgraph.Target][]callgraph.Target
	shapes          map[*ir.Func]*shape
	// noRetry holds the functions and literals in which there is no bug to find.
	noRetry map[*callgraph.Func]bool
	// forTests says that the package is one that only tests use.
	forTests bool

	// solved holds the functions whose runs have ended, with the bugs that each has by itself.
	solved   map[*ir.Func]map[bugKey]bool
	reported map[bugKey]bool
	found    []Bug
	// resent holds the operands whose old content a bug sends.
	resent map[*types.Var]bool
	// builtOnly says of an operand whether every call that was seen gives it a newly built object.
	builtOnly map[*types.Var]bool
}

// A bugKey is the same for the ways in which callers and callees see one bug.
type bugKey struct {
	kind Kind
	at   ast.Node
	n    int
}

func find(pass *analysis.Pass, pkg *ir.Package) []Bug {
	p := &program{
		pkg: pkg, fset: pass.Fset,
		types:           map[types.Type]typeInfo{},
		does:            map[*callgraph.Func]activities{},
		doneByList:      map[*callgraph.Target]activities{},
		imported:        map[types.Object]activities{},
		nodes:           map[chain.Place]ast.Node{},
		representatives: map[*callgraph.Target][]callgraph.Target{},
		shapes:          map[*ir.Func]*shape{},
		noRetry:         map[*callgraph.Func]bool{},
		resent:          map[*types.Var]bool{},
		solved:          map[*ir.Func]map[bugKey]bool{},
		builtOnly:       map[*types.Var]bool{},
		reported:        map[bugKey]bool{},
		forTests:        kube.IsAside(pkg.Types.Path()) && slices.ContainsFunc(pkg.Types.Imports(), isTestFramework),
	}
	p.survey(pass)
	all := summary.Model[behaviours]{Skip: p.isIdle, Summarise: p.summarise, Merge: mergeBehaviours}.New(pass, pkg)
	p.solveRetries(all)
	all.Export(pass, func(b behaviours) behaviours { return b })
	// A parameter that is only ever given desired state is no stale read.
	return slices.DeleteFunc(p.found, func(f Bug) bool { return p.builtOnly[f.operand] && !f.In.Obj.Exported() && !f.In.Escapes() })
}

// noteOperands records which of a callee's operands are newly built objects.
func (x *step) noteOperands(c callee) {
	for i, v := range c.operands[:min(len(c.operands), len(c.Func.Operands))] {
		if operand := c.Func.Operands[i]; x.class(operand.Type()) == objectClass {
			only, seen := x.builtOnly[operand]
			x.builtOnly[operand] = (only || !seen) && v.Kind == thing && x.object(v.Cell).Version == noVersion
		}
	}
}

func isTestFramework(pkg *types.Package) bool { return kube.IsTestFramework(pkg.Path()) }

func (p *program) isTest(f *callgraph.Func) bool { return f.Test || p.forTests }

func (p *program) isSolved(f *callgraph.Func) bool { return p.solved[p.pkg.Lower(f)] != nil }

// summarise solves a function, once: within a recursion, the calls of those
// that are not yet solved are unknown.
func (p *program) summarise(c *summary.Context[behaviours]) behaviours {
	if p.solved[c.Func] != nil {
		return c.Previous
	}
	r := newRun(p, c)
	exits := r.solve()
	bugs := slices.DeleteFunc(r.bugs(), r.isCalleesOwn)
	own := map[bugKey]bool{}
	for _, b := range bugs {
		key := b.key()
		if own[key] = b.condition == 0; b.condition != 0 || c.Func.IsVariant() || c.Func.Source.Parent != nil {
			continue
		}
		if key.at == b.write.instr.Syntax() {
			key.at = b.write.frame.siteOf(key.at)
		}
		if !p.reported[key] {
			found := r.locate(b)
			p.reported[key], p.resent[found.operand], p.found = true, true, append(p.found, found)
		}
	}
	p.solved[c.Func] = own
	return behaviours{r.behaviour(exits, bugs)}
}

func (b bug) key() bugKey {
	switch {
	case b.write.inherited != nil:
	case b.kind == Endless || b.kind >= ExhaustionHidden:
		return bugKey{kind: b.kind, at: b.loop}
	case b.kind >= Flattened:
		return bugKey{kind: b.kind, at: b.cause}
	}
	return bugKey{b.kind, b.write.instr.Syntax(), b.write.n}
}

// isCalleesOwn reports whether a function that was solved on the way to the
// write has the bug whatever its caller does. It is reported there.
func (r *run) isCalleesOwn(b bug) bool {
	for f := b.write.frame; f != nil; f = f.parent {
		if decl := f.fn.Source.Outermost(); !f.inRoot && (decl.Cycle == 0 || decl.Cycle != r.root.fn.Source.Cycle) {
			r.context.Of(callgraph.Target{Func: decl}, nil)
			if r.solved[r.pkg.Lower(decl)][b.key()] {
				return true
			}
		}
	}
	return false
}
