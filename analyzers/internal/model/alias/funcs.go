package alias

import (
	"go/ast"
	"go/types"
	"slices"
)

// A func value that is handed to itself, as a tree's visitor is, leads to ever
// more calls. For one call in the source, those that func values make in turn
// are followed maxDepth deep, until maxMade values have been made for them.
const (
	maxDepth = 8
	maxMade  = 128
)

// A home is where a cached object is handed to a func value that callers supply:
//
//	node, err := c.nodes.Get(name)
//	change(node)
//
// If those of the same package supply one that writes, the fault is reported
// there: once, and where a DeepCopy belongs.
type home struct {
	pkg  *types.Package
	how  how
	args []homeArgument
}

type homeArgument struct {
	expr   ast.Expr
	origin *Origin // nil if the argument is not cached
	path   path
}

// homeOf returns the home of a call, or nil if it hands over no cached object.
func (f *frame) homeOf(in invocation) *home {
	if in.home != nil {
		return in.home
	}
	var h *home
	for i, arg := range in.args {
		if rs := arg.value.whole(); len(rs) > 0 && isCached(rs[0]) {
			if h == nil {
				h = &home{pkg: f.pkg.Types, how: in.how, args: make([]homeArgument, len(in.args))}
			}
			h.args[i] = homeArgument{arg.expr, rs[0].root.origin, rs[0].path}
		}
	}
	return h
}

// callAtHome notes what fn writes to the cached objects that it is given at h.
func (f *frame) callAtHome(fn value, h *home) {
	in := invocation{how: h.how, args: make([]argument, len(h.args))}
	for i, arg := range h.args {
		if arg.origin != nil {
			in.args[i] = argument{valueOf(f.cachedValue(arg.origin).whole().then(arg.path)...), arg.expr}
		}
	}
	for _, r := range fn.whole() {
		e, _ := f.agreed(r.root.targets, false)
		for _, w := range e.Writes {
			if w.How.site.at != nil {
				w.How.Chain, w.How.site = chainOf(literalName).then(w.How.Chain), site{}
			}
			if w.Place.Kind == operand {
				f.applyWrite(w, in)
			}
		}
	}
}

// applyCall makes the call that a callee left to its callers.
func (f *frame) applyCall(c call, in invocation) {
	if in.depth == maxDepth || in.depth > 0 && f.serial > maxMade {
		return
	}
	fn := f.memory.read(f.placeOf(c.Func, in))
	next := invocation{how: f.locate(c.How, in), depth: in.depth + 1}
	if c.home != nil && c.home.pkg == f.pkg.Types {
		next.home = c.home
	}
	atHome := next.home != nil && slices.ContainsFunc(fn.whole(), func(r ref) bool { return r.root.kind == function })
	if atHome {
		f.callAtHome(fn, c.home)
	}
	for _, arg := range c.Args {
		if atHome {
			arg = slices.DeleteFunc(slices.Clone(arg), func(l link) bool { return l.From.Kind == cached })
		}
		next.args = append(next.args, argument{value: f.valueOfShape(arg, in)})
	}
	if len(next.args) > 0 && next.how.site.object == nil && len(c.Args[0]) > 0 {
		next.how.site.object = in.argument(c.Args[0][0].From).expr
	}
	f.callValue(fn, next)
}

// callValue calls a func value. What it cannot resolve it leaves to callers.
func (f *frame) callValue(fn value, in invocation) []value {
	var results []value
	for _, r := range fn.whole() {
		targets := r.root.targets
		if s := f.sourceOf(r); s.Global != "" {
			targets = f.pkg.Wiring(r.root.variable)
		}
		if e, known := f.agreed(targets, false); known {
			results = f.apply(e, in)
		} else if f.recording {
			f.leaveToCallers(r, in)
		}
	}
	return results
}

func (f *frame) leaveToCallers(fn ref, in invocation) {
	c := call{Func: f.sourceOf(fn), How: f.exported(in.how)}
	if c.Func.Kind == local && c.Func.Global == "" {
		return
	}
	for _, arg := range in.args {
		c.Args = append(c.Args, f.shapeOf(arg.value))
	}
	if len(slices.Concat(c.Args...)) == 0 {
		return
	}
	if c.Func.Global == "" {
		c.home = f.homeOf(in)
	}
	f.effects.Calls = append(f.effects.Calls, c)
}
