package crash

import (
	"go/ast"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// A Fate is what becomes of a panic. It is zero in code that runs only at start-up.
type Fate int

// The fates, the worst last.
const (
	// Unknown is that of code whose callers are out of sight.
	Unknown Fate = iota + 1
	// FailsRequest is that of a webhook or an HTTP handler.
	FailsRequest
	// FailsReconcile is that of a Reconcile which controller-runtime guards.
	FailsReconcile
	// Crashes is that of any other long-running code.
	Crashes
)

// A Reach says how a place comes to run.
type Reach struct {
	Fate Fate
	// Root is the kind of long-running code that leads to it, such as "map func".
	Root string
	// Chain names the functions from there.
	Chain []string
}

func (r Reach) inGoroutine() Reach {
	switch r.Fate {
	case 0:
		r.Fate = Unknown // it outlives the start-up
	case FailsRequest, FailsReconcile:
		r.Fate, r.Root = Crashes, "goroutine"
	}
	return r
}

// reaches has the worst reach of each function, either for exits or for panics,
// which do not get past a function that recovers.
type reaches struct {
	*finder
	exits bool
	// aside says that the package is not part of what the module ships.
	aside  bool
	of     []Reach
	wiring map[*callgraph.Func]bool
	loops  map[ast.Node]bool
}

// reach returns how the place at in f comes to run.
func (x *finder) reach(f *callgraph.Func, at inspector.Cursor, exits bool) Reach {
	if x.reaches[exits] == nil {
		x.reaches[exits] = x.spread(exits)
	}
	return x.reaches[exits].at(f, at)
}

func (x *finder) spread(exits bool) *reaches {
	r := &reaches{
		finder: x, exits: exits, aside: kube.IsAside(strings.TrimPrefix(x.pkg.Types.Path(), x.pass.Module.Path)),
		of: make([]Reach, len(x.pkg.Funcs)), wiring: map[*callgraph.Func]bool{}, loops: map[ast.Node]bool{},
	}
	var work []*callgraph.Func
	raise := func(f *callgraph.Func, reach Reach) {
		if reach.Fate > r.of[f.Index].Fate && (reach.Fate > Unknown || !r.wiring[f]) {
			reach.Chain = chain(reach.Chain, []string{f.Name})
			r.of[f.Index], work = reach, append(work, f)
		}
	}
	for _, f := range x.pkg.Funcs {
		if !f.Test && !f.Generated && !x.supportsTests(f) {
			r.wiring[f], work = x.wires(f), append(work, f)
			if len(x.callers[f]) == 0 && !x.runsInline(f.Cursor) && !r.aside {
				raise(f, Reach{Fate: Unknown})
			}
		} else {
			r.of[f.Index].Fate = Crashes + 1 // never raised, and never read
		}
	}
	for ; len(work) > 0; work = work[1:] {
		f := work[0]
		shields := !exits && x.recovers(f)
		for _, call := range f.Calls {
			reach := r.at(f, call.Cursor)
			if call.Go || kube.Lookup(call.Callee).StartsGoroutine() {
				reach = reach.inGoroutine()
			} else if shields {
				continue
			}
			for _, g := range x.callees(call) {
				raise(g, reach)
			}
		}
	}
	return r
}

func (r *reaches) at(f *callgraph.Func, at inspector.Cursor) Reach {
	reach := r.of[f.Index]
	if reach.Fate > Crashes {
		return Reach{}
	}
	own := r.rootAt(f, at)
	if own.Fate == 0 && reach.Fate <= Unknown && !r.aside && r.inServiceLoop(f, at) {
		own = Reach{Fate: Crashes, Root: "loop"}
	}
	if own.Fate != 0 && own.Fate >= reach.Fate {
		own.Chain = []string{f.Name}
		return own
	}
	return reach
}

// rootAt returns the reach that a place has from its function being a root.
func (r *reaches) rootAt(f *callgraph.Func, at inspector.Cursor) Reach {
	root, ok := r.callbacks.RootOf(f)
	switch {
	case !ok:
		return Reach{}
	case root.Recovered && root.Kind == kube.RootReconcile:
		return Reach{Fate: FailsReconcile, Root: root.Kind.String()}
	case root.Recovered:
		return Reach{Fate: FailsRequest, Root: root.Kind.String()}
	case root.Kind == kube.RootCallback && len(r.callbacks.For(f)) > 0:
		return Reach{Fate: Crashes, Root: r.callbacks.For(f)[0].Kind.String()}
	case root.Kind == kube.RootRunnable, r.beforeLoop(f, at) && (root.Kind == kube.RootWorker || root.Kind == kube.RootWatchLoop):
		return Reach{} // it runs once, however long that takes
	}
	return Reach{Fate: Crashes, Root: root.Kind.String()}
}
