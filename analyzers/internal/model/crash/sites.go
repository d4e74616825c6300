package crash

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strconv"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/taint"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// A builder makes the summary of one function.
type builder struct {
	*finder
	*summary.Context[Summary]
	f       *callgraph.Func
	trace   *taint.Trace
	hazards []Hazard
	index   map[Need]int
	linked  map[[2]*node]bool
	// inherited counts the hazards of each callee that an earlier run has dealt with.
	inherited map[*taint.Call]int
}

// hazardCost is what a hazard of a callee costs, in the solver's steps.
const hazardCost = 20

type leafKey struct {
	at           ast.Node
	origin, harm chain.Place
}

func (x *finder) summarise(c *summary.Context[Summary]) Summary {
	b := x.builders[c]
	if b == nil {
		if b = (&builder{finder: x, Context: c, f: c.Func.Source}); !b.mayCrash() {
			return c.Previous
		}
		b.trace, b.index, b.linked, b.inherited = x.taint.Trace(c.Func), map[Need]int{}, map[[2]*node]bool{}, map[*taint.Call]int{}
		for i, h := range c.Previous.Hazards {
			b.hazards, b.index[h.Need] = append(b.hazards, h), i
		}
		if b.f.Cycle != 0 {
			x.builders[c] = b
		}
		for instr := range c.Func.Instrs() {
			b.ownSites(instr)
		}
	}
	for instr := range c.Func.Instrs() {
		if call, ok := instr.(*ir.Call); ok {
			for i := range b.trace.Calls(call) {
				b.inherit(call, i)
			}
		}
	}
	if b.f.Cycle != 0 || c.Repeated { // its callers count on the order of what they have seen
		return Summary{slices.Clone(b.hazards)}
	}
	return Summary{access.Fold(b.hazards, func(h *Hazard) *access.Steps { return &h.Flow.Path }, Hazard.effect)}
}

// mayCrash reports whether the function is worth tracing.
func (b *builder) mayCrash() bool {
	for instr := range b.Func.Instrs() {
		for v := range ir.Values(instr) {
			if op, ok := v.(*ir.Op); ok && op.Kind == ir.Assert {
				return true
			}
		}
		call, ok := instr.(*ir.Call)
		if !ok {
			continue
		}
		if e := b.taint.Library(call); e != nil && (e.Ends != 0 || e.Must) || slices.ContainsFunc(call.Args, holdsFuncs) {
			return true
		}
		for _, target := range b.Distinct(call.List) {
			if s, _ := b.Of(target, nil); len(s.Hazards) > 0 || target.Maker != nil || target.Func != nil && target.Func.Parent != nil {
				return true
			}
		}
	}
	return false
}

// isHazardous is all that [builder.mayCrash] tells summaries apart by.
func isHazardous(s Summary) string { return strconv.FormatBool(len(s.Hazards) > 0) }

func holdsFuncs(v ir.Value) bool {
	return !ir.IsNil(v) && (gotype.IsFunc(v.Type()) || gotype.IsFunc(gotype.Elem(v.Type())))
}

func (b *builder) ownSites(instr ir.Instr) {
	for v := range ir.Values(instr) {
		if op, ok := v.(*ir.Op); ok && op.Kind == ir.Assert {
			name := types.ExprString(op.Syntax().(*ast.TypeAssertExpr).X)
			b.site(instr, op.Syntax(), Site{Form: Assertion, Name: name}, func(t *taint.Trace) *taint.Value { return t.Mismatch(instr, op) })
		}
	}
	call, ok := instr.(*ir.Call)
	if !ok {
		return
	}
	switch e := b.taint.Library(call); {
	case e == nil || call.Via != nil:
	case e.Ends != 0 && e.Ends != kube.EndsGoroutine && !b.succeeds(call, e):
		site := Site{Form: Stop, Name: b.name(call.Callee), Exits: e.Ends != kube.Panics}
		site.Chain = chain.Of(b.pass.Fset, site.Name, call.Syntax())
		b.stop(call, site)
	case e.Must:
		site := Site{Form: Must, Name: qualified(call.Callee)}
		if fn, ok := call.Callee.(*types.Func); ok && kube.ErrorVariant(fn) != nil {
			site.Variant = qualified(kube.ErrorVariant(fn))
		}
		b.site(call, call.Syntax(), site, func(t *taint.Trace) *taint.Value { return t.Refuses(call, e) })
	}
}

// succeeds reports whether call is os.Exit(0), which is a restart on purpose.
func (b *builder) succeeds(call *ir.Call, e *kube.Entry) bool {
	if e.Ends != kube.ExitsWithCode {
		return false
	}
	code := b.Func.Constant(call.Args[0])
	return code != nil && constant.Sign(code) == 0
}

// stop adds a call that never returns. If its function never does either, then
// that is the program's own Fatal, and the guards that count are around its calls.
func (b *builder) stop(call *ir.Call, site Site) {
	switch {
	case call.Mode != ir.Direct:
	case !b.alwaysStops():
		b.site(call, call.Syntax(), site, func(t *taint.Trace) *taint.Value { return t.Stops(call) })
	case site.Exits || b.trace.Setting(call) == taint.Inline:
		h := b.hazard(Need{Fatal: site.Exits})
		if len(h.Sites) == 0 {
			h.Sites = []Site{site}
		}
	}
}

func (b *builder) alwaysStops() bool {
	return len(b.Func.Loops) == 0 && !slices.ContainsFunc(b.Func.Blocks, func(block *ir.Block) bool {
		if len(block.Succs) > 0 {
			return false
		}
		if len(block.Instrs) == 0 {
			return true // select {}
		}
		_, stops := block.Instrs[len(block.Instrs)-1].(*ir.Call)
		return !stops
	})
}

// inherit turns the hazards of a callee into those of the function.
func (b *builder) inherit(instr *ir.Call, nth int) {
	call := &b.trace.Calls(instr)[nth]
	callee := call.Target.Func
	if callee != nil && !call.Recursive && (call.Route != taint.Presumably || !b.takesObject(callee)) {
		b.called[callee] = true
	}
	s, _ := b.Of(call.Target, call.Sources)
	news := s.Hazards[b.inherited[call]:]
	if len(news) == 0 {
		return
	}
	b.inherited[call] = len(s.Hazards)
	step := chain.Of(b.pass.Fset, b.targetName(call.Target), instr.Syntax())
	for _, h := range news {
		b.Budget.Spend(hazardCost + len(h.Sites))
		across := func(t *taint.Trace) *taint.Value {
			return h.Flow.Across(t.Calls(instr)[nth].Operands, call.Recursive || b.Repeated && b.f.Cycle == 0)
		}
		needs := across(b.trace)
		if h.Flow.From != taint.Cluster {
			needs = b.needs(across)
		}
		for _, site := range h.Sites {
			site.Chain = step.Then(site.Chain)
			if h.Flow != (taint.Flow{}) {
				leaf := b.leaf(instr.Syntax(), site)
				leaf.crash.standing = h.Flow.From == taint.Cluster
				b.add(instr, call.Setting, h.Fatal, needs, leaf, site)
			} else if call.Route == taint.Directly && call.Target.Obj == instr.Callee {
				b.stop(instr, site)
			}
		}
		if h.node != nil {
			b.link(instr, call.Setting, h.Fatal, needs, link{to: h.node, call: step[0]})
		}
	}
}

// needs returns what ask finds in the function, less the content that its callers have checked.
func (b *builder) needs(ask func(*taint.Trace) *taint.Value) *taint.Value {
	needs := ask(b.trace)
	if slices.ContainsFunc(needs.Own(), func(f taint.Flow) bool { return f.From == taint.Cluster && f.Kinds&taint.Content != 0 }) &&
		len(b.callbacks.For(b.f)) == 0 {
		return ask(b.trace.Informed())
	}
	return needs
}

// site adds a site of the function's own, which crashes if what ask finds is cluster data.
func (b *builder) site(instr ir.Instr, at ast.Node, site Site, ask func(*taint.Trace) *taint.Value) {
	needs := b.needs(ask)
	if len(needs.Own()) == 0 {
		return
	}
	if site.Chain == nil {
		site.Chain = chain.Of(b.pass.Fset, site.Name, at)
	}
	site.Origin = site.Chain[0].Place
	b.add(instr, b.trace.Setting(instr), site.Exits, needs, b.leaf(at, site), site)
}

func (b *builder) leaf(at ast.Node, site Site) *node {
	key := leafKey{at, site.Origin, site.harm()}
	if b.leaves[key] == nil {
		b.leaves[key] = &node{in: b.f, crash: &Crash{At: at, In: b.f, Site: site}}
	}
	return b.leaves[key]
}

// add links to a leaf, unless its site counts as the callers'.
func (b *builder) add(instr ir.Instr, setting taint.Setting, fatal bool, needs *taint.Value, leaf *node, site Site) {
	purpose, wraps := b.wraps(site, needs)
	if !wraps || setting != taint.Inline {
		b.link(instr, setting, fatal, needs, link{to: leaf})
		return
	}
	if site.Origin = cmp.Or(site.Origin, site.Chain[0].Place); purpose {
		site.Origin = chain.Place{}
	}
	for _, flow := range needs.Own() {
		h := b.hazard(Need{flow, fatal})
		h.Sites = addSite(h.Sites, site)
	}
}

// wraps reports whether a site crashes on the function's operands alone, and
// the function is little more than that site. Purpose says that it is meant to
// crash, so that what must change is the call:
//
//	func check(err error)
//	func MustParse(text string) Size
func (b *builder) wraps(site Site, needs *taint.Value) (purpose, wraps bool) {
	const short = 3 // call, test, return
	onlyChecks := site.Form != Assertion
	for _, flow := range needs.Own() {
		i := flow.From.Operand()
		if i < 0 || i >= len(b.f.Operands) {
			return false, false
		}
		typ := b.f.Operands[i].Type()
		onlyChecks = onlyChecks && (kube.IsError(typ) || gotype.Is(typ, types.IsBoolean))
	}
	f := b.f
	if onlyChecks || f.Obj == nil {
		return onlyChecks, onlyChecks
	}
	dispatched := f.Sig.Recv() != nil && len(f.Callers) == 0
	return kube.Lookup(f.Obj).Must, f.Obj.Exported() && !f.Escapes() && !dispatched && len(f.Body.List) <= short &&
		!returnsError(f) && (site.Form != Assertion || len(site.Chain) > 1) && len(b.callbacks.For(f)) == 0
}

// link gives the function a need for each flow, which leads on through l.
func (b *builder) link(instr ir.Instr, setting taint.Setting, fatal bool, needs *taint.Value, l link) {
	if setting == taint.UnderRecover && !fatal {
		return
	}
	l.goroutine = setting == taint.InGoroutine
	for _, flow := range needs.Own() {
		if flow.From < taint.Cluster {
			flow = taint.Flow{Kinds: b.taint.Kept(b.f, flow)}
		}
		if flow.Kinds == 0 {
			continue
		}
		h := b.hazard(Need{flow, fatal || l.goroutine})
		if h.node == nil {
			h.node = &node{in: b.f}
		}
		if key := [2]*node{h.node, l.to}; !b.linked[key] {
			b.linked[key], h.node.links = true, append(h.node.links, l)
		}
		if !b.Func.IsVariant() && b.taint.SeesCluster {
			b.ways[b.f] = append(b.ways[b.f], way{l, flow, b.reachAt(instr)})
		}
	}
}

func (b *builder) hazard(need Need) *Hazard {
	i, ok := b.index[need]
	if !ok {
		i, b.hazards = len(b.hazards), append(b.hazards, Hazard{Need: need})
		b.index[need] = i
	}
	return &b.hazards[i]
}

func returnsError(f *callgraph.Func) bool {
	results := f.Sig.Results()
	return results.Len() > 0 && kube.IsError(results.At(results.Len()-1).Type())
}

func (x *finder) targetName(target callgraph.Target) string {
	if target.Func != nil {
		return target.Func.Name
	}
	return x.name(target.Obj)
}

func (x *finder) name(obj types.Object) string {
	if obj.Pkg() == nil || obj.Pkg() == x.pkg.Types {
		return callgraph.NameOf(obj)
	}
	return qualified(obj)
}

// qualified returns "package.Function" or "Type.Method".
func qualified(obj types.Object) string {
	if name := callgraph.NameOf(obj); name != obj.Name() {
		return name
	}
	return obj.Pkg().Name() + "." + obj.Name()
}
