package heavyhandler

import (
	_ "embed"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler/internal/enqueue"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

//go:embed doc.go
var doc string

// Analyzer reports event handlers that do blocking work inline.
var Analyzer = report.Rule{
	Name:     "heavyhandler",
	Doc:      doc,
	Requires: []*analysis.Analyzer{summary.Analyzer, callback.Analyzer, blocking.Analyzer},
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
	if len(faults) == 0 {
		return nil
	}
	heavy := make([]callback.Callback, len(faults))
	for i, f := range faults {
		heavy[i] = f.Callback
	}
	fixes := enqueue.Fixes(pass, heavy)
	findings := make([]report.Finding, len(faults))
	for i, f := range faults {
		findings[i] = report.Finding{At: f.at.Cursor.Node(), Message: f.message(), Chain: f.at.Chain, Fix: fixes[f.Func]}
	}
	return findings
}

func findFaults(pass *analysis.Pass) []fault {
	callbacks, work := callback.Of(pass), blocking.Of(pass)
	var faults []fault
	seen := map[*summary.Func]bool{}
	for _, c := range callbacks.Callbacks {
		// A store's functions are no event handlers: no queue could take their work.
		if c.Kind == kube.Transform || c.Kind == kube.Index || seen[c.Func] {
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
		if f.at.Work != 0 {
			faults = append(faults, f)
		}
	}
	return faults
}

// slowest returns the place to report in f. It leaves out the calls of
// functions that are callbacks themselves, and enters literals that are called
// on the spot.
func slowest(f *summary.Func, callbacks *callback.Result, work *blocking.Result) blocking.Site {
	sites := slices.Clone(work.Sites(f))
	site := blocking.Worst(slices.DeleteFunc(sites, func(s blocking.Site) bool { return callbacks.Forwards(s.Call) }))
	if site.Call != nil {
		if _, ok := ast.Unparen(site.Call.Expr.Fun).(*ast.FuncLit); ok {
			return slowest(site.Call.List[0].Func, callbacks, work)
		}
	}
	return site
}

func (f fault) message() string {
	subject := "the " + f.Kind.String()
	if f.name != "" {
		subject = f.Kind.String() + " " + f.name
	}
	chain := ""
	if len(f.at.Chain) > 0 {
		chain = " (" + strings.Join(f.at.Chain, " → ") + ")"
	}
	return fmt.Sprintf("%s %s%s, so %s; %s", subject, f.at.Work, chain, f.consequence(), f.remedy())
}

func (f fault) consequence() string {
	switch f.at.Work {
	case kube.Sleep, kube.Polling:
		return "later events wait"
	case kube.Retrying:
		return "later events wait and the work is lost if the tries run out"
	case kube.ChannelSend:
		return "later events wait whenever the receiver does"
	case kube.CacheList, kube.Conversion:
		return "every event pays for that and an error loses the event"
	}
	return "later events wait and a failure is never retried"
}

func (f fault) remedy() string {
	switch {
	case f.Kind == kube.Filter:
		return "decide from the object or a cache, and leave the rest to the worker"
	case f.Kind == kube.Predicate:
		return "decide from the object or a cache, and leave the rest to Reconcile"
	case f.Kind == kube.MapFunc && f.at.Work == kube.APIRead:
		return "read from the manager's cache instead"
	case f.Kind == kube.MapFunc:
		return "return the requests and do the work in Reconcile"
	case f.Kind == kube.EventHandler:
		return "enqueue a request and do the work in Reconcile"
	case f.at.Work == kube.Sleep:
		return "enqueue a key with a delay instead"
	}
	return "enqueue a key and do the work in a worker"
}
