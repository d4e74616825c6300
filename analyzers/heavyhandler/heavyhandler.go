package heavyhandler

import (
	_ "embed"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler/internal/enqueue"
	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler/internal/wiring"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports event handlers that do blocking work inline.
var Analyzer = report.Rule{
	Name:     "heavyhandler",
	Doc:      doc,
	Requires: []*analysis.Analyzer{index.Analyzer, callback.Analyzer, blocking.Analyzer, wiring.Analyzer},
	Find:     find,
}.Analyzer()

// A fault is a callback with the place where it does slow work.
type fault struct {
	callback.Callback
	name string // empty for a literal
	at   blocking.Site
}

func find(pass *analysis.Pass) []report.Finding {
	faults := findFaults(pass)
	heavy := make([]callback.Callback, len(faults))
	for i, f := range faults {
		heavy[i] = f.Callback
	}
	fixes := enqueue.Fixes(pass, heavy)
	var findings []report.Finding
	for _, f := range faults {
		text := message(f.Kind, subject(f.Kind, f.name), f.at.Cause)
		findings = append(findings, report.Finding{At: f.at.Cursor.Node(), Cause: cause(f.at.Cause), Message: text, Chain: chain.Named(f.at.Chain), Fix: fixes[f.Func]})
	}
	for _, f := range wiring.Of(pass) {
		who := subject(f.Kind, f.Name)
		if f.Literal {
			who = subject(f.Kind, "") + " in " + f.Name
		}
		findings = append(findings, report.Finding{
			At: f.Value, Cause: cause(f.Cause), Message: message(f.Kind, "with this value, "+who, f.Cause), Chain: chain.Named(f.Chain),
		})
	}
	return findings
}

// cause names the library's function that does the work, if there is one.
func cause(c blocking.Cause) string {
	if len(c.Chain) == 0 {
		return "blocks"
	}
	return "blocks " + c.Chain[len(c.Chain)-1]
}

func findFaults(pass *analysis.Pass) []fault {
	callbacks, work := callback.Of(pass), blocking.Of(pass)
	var faults []fault
	relay := &relay{pkg: index.Of(pass), callbacks: callbacks}
	seen := map[*callgraph.Func]bool{}
	for _, c := range callbacks.Callbacks {
		if !c.Kind.IsHandler() || seen[c.Func] {
			continue
		}
		f := fault{Callback: c}
		if c.Func == nil {
			f.name = blocking.Name(c.Imported, pass.Pkg)
			f.at = blocking.Site{Cursor: c.Site, Cause: work.Imported(c.Imported, c.Returned)}
		} else {
			seen[c.Func] = true
			if c.Func.Obj != nil {
				f.name = c.Func.Name
			}
			c.Func.Do(func() { f.at = slowest(c.Func, callbacks, work) })
		}
		if f.at.Work != 0 && !relay.relays(c) {
			faults = append(faults, f)
		}
	}
	return faults
}

// slowest returns the place to report in f. It leaves out the calls of
// functions that are callbacks themselves, and enters literals that are called
// on the spot.
func slowest(f *callgraph.Func, callbacks *callback.Result, work *blocking.Result) blocking.Site {
	sites := slices.Clone(work.Sites(f))
	site := blocking.Worst(slices.DeleteFunc(sites, func(s blocking.Site) bool { return callbacks.Forwards(s.Call) }))
	if site.Call != nil {
		if _, ok := ast.Unparen(site.Call.Expr.Fun).(*ast.FuncLit); ok {
			return slowest(site.Call.List[0].Func, callbacks, work)
		}
	}
	return site
}
