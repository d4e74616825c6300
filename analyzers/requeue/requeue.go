package requeue

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

const name = "requeue"

//go:embed doc.go
var doc string

// Analyzer reports a Reconcile whose result does not do what it says.
var Analyzer = report.Rule{
	Name:     name,
	Doc:      doc,
	Requires: []*analysis.Analyzer{index.Analyzer, callback.Analyzer, blocking.Analyzer, effects.Analyzer, returnsAnalyzer},
	Find:     find,
	Exported: exported,
}.Analyzer()

// A checker looks at one package.
type checker struct {
	*returns
	effects *effects.Package
	editor  *edit.Editor
	tests   *expect.Tests
	readers func() readers
}

func find(pass *analysis.Pass) []report.Finding {
	c := checker{returnsOf(pass), effects.Of(pass), edit.New(pass), expect.In(pass), sync.OnceValue(func() readers { return readersIn(pass) })}
	findings := c.nanoseconds()
	for _, root := range callback.Of(pass).Roots {
		if f := root.Func; root.Kind == kube.RootReconcile && answersLibrary(f) {
			f.Do(func() {
				findings = slices.Concat(findings, c.ignoredResults(f), c.ownNotFound(f), c.waits(f, blocking.Of(pass)))
			})
		}
	}
	return findings
}

// answersLibrary reports whether what f returns goes to controller-runtime. A step
// with the signature of Reconcile is judged by what its callers make of it.
func answersLibrary(f *callgraph.Func) bool {
	exportedStep := f.Obj != nil && f.Obj.Exported() && kube.MethodRoot(f.Obj) == 0
	return returnsResult(f) && !exportedStep &&
		!slices.ContainsFunc(f.Callers, func(call *callgraph.Call) bool { return !call.In.Test && call.In != f })
}

// ignoredResults finds
//
//	return ctrl.Result{RequeueAfter: time.Minute}, err // where err is not nil
func (c checker) ignoredResults(reconcile *callgraph.Func) (findings []report.Finding) {
	for _, r := range c.summaries.Func(reconcile).Ignored {
		finding := c.along(r.Chain, r.Chain[len(r.Chain)-1].Place)
		finding.Cause = "ignored " + r.Field
		finding.Message = fmt.Sprintf("`%s` is returned with an error, so controller-runtime ignores it and retries by its backoff; return one or the other", r.Field)
		if ret, ok := c.instrs[finding.Origin].(*ir.Return); ok {
			finding.Fix, finding.NoFix = c.dropResult(ret, reconcile)
		}
		findings = append(findings, finding)
	}
	return findings
}

// ownNotFound finds
//
//	if err := r.Get(ctx, req.NamespacedName, &obj); err != nil {
//		return ctrl.Result{}, err
func (c checker) ownNotFound(reconcile *callgraph.Func) []report.Finding {
	get := c.summaries.Func(reconcile).Get
	if !get.Fails || !kube.IsReconcileRequest(reconcile.Operands[get.Key].Type()) || !c.mayReconcile(reconcile, get.Kind) {
		return nil
	}
	finding := c.along(get.Chain, get.Decider)
	finding.Cause = "not-found " + shortName(get.Kind)
	finding.Message = fmt.Sprintf("NotFound of the request's own %s is returned as an error, so a deleted one is retried for ever; return client.IgnoreNotFound(err)", shortName(get.Kind))
	if call, ok := c.instrs[get.Decider].(*ir.Call); ok {
		finding.Fix, finding.NoFix = c.ignoreNotFound(call, reconcile, shortName(get.Kind))
	}
	return []report.Finding{finding}
}

// mayReconcile reports whether requests may name objects of the kind. They do
// not if the package's builders, those in the reconciler's methods first, are all for others.
func (c checker) mayReconcile(reconcile *callgraph.Func, kind string) bool {
	kinds := c.builtFor(reconcile)
	return kinds == nil || slices.Contains(kinds, kind)
}

// builtFor returns the kinds that the builders name for a Reconcile, or nil if it may be any.
func (c checker) builtFor(reconcile *callgraph.Func) []string {
	var own, others []string
	for _, f := range c.pkg.Funcs {
		for _, call := range f.Calls {
			if f.Test || !kube.Lookup(call.Callee).Reconciles {
				continue
			}
			if built := c.pkg.Info.TypeOf(call.Expr.Args[0]); types.IsInterface(built) {
				return nil
			} else if receiver(f) == receiver(reconcile) {
				own = append(own, kube.TypeName(built))
			} else {
				others = append(others, kube.TypeName(built))
			}
		}
	}
	if own == nil {
		return others
	}
	return own
}

func receiver(f *callgraph.Func) string {
	if recv := f.Outermost().Sig.Recv(); recv != nil {
		return kube.TypeName(recv.Type())
	}
	return ""
}

// waits finds the sleeps and long polls that hold the worker.
func (c checker) waits(reconcile *callgraph.Func, model *blocking.Result) (findings []report.Finding) {
	if c.pkg.Types.Name() == "main" && kube.IsAside(c.pkg.Types.Path()) {
		return nil // an example sleeps in the place of real work
	}
	for _, site := range model.Sites(reconcile) {
		for _, w := range site.Waits {
			// Elsewhere, a poll or a pause between tries is seldom one that RequeueAfter could replace.
			at := c.cursorAt(w.Place())
			inStep := at.Valid() && returnsResult(c.pkg.Enclosing(at).Outermost())
			if !inStep && !w.Once && len(w.Chain) > 1 && !c.pkg.Settings.Strict[name] {
				continue
			}
			length := "for up to " + w.Length.String()
			if w.Kind == kube.Sleep {
				length = "for " + w.Length.String()
			} else if w.Length == blocking.Endless {
				length = "with no time limit"
			}
			finding := report.Finding{
				At: site.Node, Origin: w.Place(), Chain: w.Chain, Cause: "wait " + w.Callee, NoFix: splitByHand,
				Message: fmt.Sprintf("Reconcile %s %s (%s), which holds a worker while other objects wait; return RequeueAfter instead", w.Kind, length, w.Chain),
			}
			if at.Valid() && w.Kind == kube.Sleep {
				finding.Fix, finding.NoFix = c.requeueAfter(at)
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// cursorAt returns the code at a place. It is not valid for a place in another package.
func (c checker) cursorAt(place chain.Place) (at inspector.Cursor) {
	for file := range c.pkg.Root.Children() {
		if chain.PlaceOf(c.fset, file.Node()).File != place.File {
			continue
		}
		for at := range file.Preorder((*ast.CallExpr)(nil), (*ast.UnaryExpr)(nil)) {
			if chain.PlaceOf(c.fset, at.Node()) == place && c.pkg.Enclosing(at) != nil {
				return at
			}
		}
	}
	return at
}

// along begins the finding for a chain that starts in Reconcile.
func (c checker) along(way chain.Chain, origin chain.Place) report.Finding {
	return report.Finding{
		At: c.instrs[way[0].Place].Syntax(), Origin: origin, Chain: way,
		NoFix: otherPackage,
	}
}

// exported returns the chains that a Reconcile in another package may lead to.
func exported(pass *analysis.Pass) (chains []chain.Chain) {
	for _, f := range index.Of(pass).Funcs {
		if f.Obj == nil || !f.Obj.Exported() || f.Test {
			continue
		}
		s := returnsOf(pass).summaries.Func(f)
		for _, r := range s.Ignored {
			chains = append(chains, r.Chain)
		}
		if s.Get.Fails {
			chains = append(chains, s.Get.Chain)
		}
		for _, w := range blocking.Of(pass).Waits(f) {
			chains = append(chains, w.Chain)
		}
	}
	return chains
}
