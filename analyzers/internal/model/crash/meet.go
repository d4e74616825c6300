package crash

import (
	"cmp"
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// A way is a link of a function, with what it takes and how its place comes to run.
type way struct {
	link
	flow  taint.Flow
	reach Reach
}

// The circumstances under which a need is met. The sites below a node are visited once for each.
type circumstances struct {
	kinds   taint.Kind
	outcome Outcome
	// periodic is that of the reach, and perObject that of an entry.
	periodic, perObject bool
	// handler is the callback that is given a tombstone, or nil.
	handler *callgraph.Func
}

// causes are the kinds of data that a crash can have as its cause, the most specific first.
var causes = []taint.Kind{
	taint.Tombstone, taint.Emptied, taint.Event, taint.Transport, taint.Dynamic, taint.Errors, taint.Content,
}

// crashes meets the needs of roots and entries, and returns the sites that this sets off.
func (x *finder) crashes() []Crash {
	// In a folder of tests or examples, only a real handler or worker is evidence of a controller.
	aside := false
	if m := x.pass.Module; m != nil {
		if kube.IsAside(path.Base(m.Path)) {
			return nil
		}
		aside = kube.IsAside(strings.TrimPrefix(x.pkg.Types.Path(), m.Path))
	}
	var found []*Crash
	seen := map[circumstances]map[*node]bool{}
	for _, f := range x.pkg.Funcs {
		for _, w := range x.ways[f] {
			if aside && (w.reach.Outcome == 0 || w.reach.periodic || w.reach.Root == kube.RootWatchLoop.String()) {
				continue
			}
			c, reach := x.meet(f, w)
			if c.kinds == 0 {
				continue
			}
			if seen[c] == nil {
				seen[c] = map[*node]bool{}
			}
			x.walk(w.to, reach.Chain.Then(w.through()), seen[c], func(leaf *node, by route) {
				by.goroutine = by.goroutine || w.goroutine
				if first := leaf.crash.Cause == 0; x.setOff(leaf.crash, c, reach, by) && first {
					found = append(found, leaf.crash)
				}
			})
		}
	}
	return append(x.distinct(found), x.importedCallbacks()...)
}

// distinct leaves out the crashes that another stands for: an assertion in the
// operand of another, as in m["spec"].(map[string]any)["size"].(int64), and all
// calls but the first of an imported function that finds its data by itself.
func (x *finder) distinct(found []*Crash) (crashes []Crash) {
	inner := map[ast.Node]bool{}
	for _, crash := range found {
		x.reported[crash.At] = true
		if e, ok := crash.At.(*ast.TypeAssertExpr); ok {
			for n := range ast.Preorder(e.X) {
				if _, ok := n.(*ast.TypeAssertExpr); ok {
					inner[n], x.reported[n] = true, true
				}
			}
		}
	}
	order := map[*callgraph.Func]int{}
	for i, f := range x.pkg.CalleesFirst() {
		order[f] = i
	}
	slices.SortStableFunc(found, func(a, b *Crash) int {
		return cmp.Or(cmp.Compare(order[a.In], order[b.In]), cmp.Compare(a.At.Pos(), b.At.Pos()))
	})
	standing := map[chain.Place]bool{}
	for _, crash := range found {
		if !inner[crash.At] && (!crash.standing || !standing[crash.harm()]) {
			crashes, standing[crash.harm()] = append(crashes, *crash), standing[crash.harm()] || crash.standing
		}
	}
	return crashes
}

// meet returns the circumstances under which a way is taken without a caller in sight.
func (x *finder) meet(f *callgraph.Func, w way) (circumstances, Reach) {
	reach := w.reach
	if reach.Outcome == 0 {
		if !x.isEntry(f) {
			return circumstances{}, reach
		}
		reach.Outcome = Unknown
	}
	reach.Chain = chain.Of(x.pass.Fset, f.Name, head(f))
	c := circumstances{kinds: w.flow.Kinds, outcome: reach.Outcome, periodic: reach.periodic}
	c.perObject = reach.Outcome == Unknown && (x.perObject(f) || readsByName(f))
	if i := w.flow.From.Operand(); i >= 0 {
		given := x.taint.ByType(slices.Concat(f.Operands, f.Captured)[i].Type())
		for _, cb := range x.callbacks.For(f) {
			given = given.Join(delivered(cb, i-(len(f.Operands)-f.Sig.Params().Len())))
		}
		c.kinds = x.taint.Kinds(f, w.flow.Given(given)) | x.taint.Kept(f, w.flow)
	}
	if c.kinds&taint.Tombstone != 0 {
		c.handler = f
	}
	return c, reach
}

// delivered returns what a callback's parameter holds beyond what its type says.
func delivered(cb callback.Callback, param int) *taint.Value {
	switch {
	case cb.Tombstone && param == 0:
		return taint.Of(taint.Text | taint.Tombstone)
	case slices.Contains(cb.Objects, kube.Object{Param: param}):
		return taint.Of(taint.Text)
	}
	return nil
}

// setOff gives a crash its cause and its reach, and reports whether the evidence is enough.
func (x *finder) setOff(crash *Crash, c circumstances, reach Reach, by route) bool {
	kinds := c.kinds &^ x.tooWeak(crash.Form, c)
	i := slices.IndexFunc(causes, func(cause taint.Kind) bool { return kinds&cause != 0 })
	if i < 0 || c.outcome == Unknown && (by.startUp || crash.StartUp) {
		return false
	}
	if by.goroutine && reach.Outcome > Unknown && reach.Outcome < Crashes {
		reach.Outcome, reach.Root = Crashes, "goroutine"
	}
	if causes[i] == taint.Tombstone && !slices.Contains(crash.Handlers, c.handler) {
		crash.Handlers = append(crash.Handlers, c.handler)
	}
	reach.Chain = by.steps
	if cmp.Or(cmp.Compare(reach.Outcome, crash.Reach.Outcome), cmp.Compare(slices.Index(causes, crash.Cause), i)) > 0 {
		crash.Cause, crash.Reach = causes[i], reach
	}
	return true
}

// tooWeak returns the kinds that are not enough for a finding.
func (x *finder) tooWeak(form Form, c circumstances) (kinds taint.Kind) {
	if c.outcome == Unknown {
		kinds = taint.Errors // to fail early is right at start-up
	}
	if x.pkg.Settings.Strict["datapanic"] {
		return kinds
	}
	kinds |= taint.Status
	if c.periodic {
		kinds |= taint.Probe // a watchdog
	}
	if c.outcome != Unknown {
		return kinds
	}
	// Its callers may know the kind of the object, and what the server has checked in it.
	kinds |= taint.Foreign
	switch {
	case form != Stop:
		return kinds
	case c.perObject:
		return kinds | taint.Validated
	}
	return kinds | taint.Content | taint.Dynamic
}

// importedCallbacks returns the crashes of the callbacks whose code is in another package.
func (x *finder) importedCallbacks() (crashes []Crash) {
	for _, cb := range x.callbacks.Callbacks {
		if cb.Imported == nil {
			continue
		}
		target, receivers := callgraph.Target{Obj: cb.Imported}, 0
		if fn, ok := cb.Imported.(*types.Func); cb.Returned {
			target.Maker = new(callgraph.Call)
		} else if ok && fn.Signature().Recv() != nil {
			receivers = 1
		}
		s, _ := x.summaries.Of(nil, target, nil)
		for _, h := range s.Hazards {
			c := circumstances{kinds: h.Flow.Kinds, outcome: Crashes}
			if i := h.Flow.From.Operand(); i >= 0 {
				c.kinds = x.taint.Kinds(nil, h.Flow.Given(delivered(cb, i-receivers)))
			}
			for _, site := range h.Sites {
				crash := Crash{At: cb.Site.Node(), Site: site}
				crash.Chain = chain.Of(x.pass.Fset, x.name(cb.Imported), crash.At).Then(site.Chain)
				if x.setOff(&crash, c, Reach{Outcome: Crashes, Root: cb.Kind.String()}, route{}) {
					crashes = append(crashes, crash)
				}
			}
		}
	}
	return crashes
}

// head returns the name of a function, or the signature of a literal.
func head(f *callgraph.Func) ast.Node {
	if decl, ok := f.Cursor.Node().(*ast.FuncDecl); ok {
		return decl.Name
	}
	return f.Cursor.Node().(*ast.FuncLit).Type
}
