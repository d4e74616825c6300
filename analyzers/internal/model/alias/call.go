package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// An invocation is a call that the function makes, or that a callee makes for it.
type invocation struct {
	// node is the call in the source. Via leads from there to a callee's call, if it is one.
	node ast.Node
	via  chain.Chain
	args []argument
	// results are the variables that get the results, if the source has any.
	results []*ir.Var
	// only says which writes count. It is nil if all do.
	only func(ref) bool
}

// An argument is a value, with what is known of where it comes from.
type argument struct {
	value  *value
	source ir.Value
	syntax ast.Expr
}

func (in *invocation) reportsHere(x ref) bool { return x.shared() && (in.only == nil || in.only(x)) }

// firstOf returns the chain up to the call, whose callee has the given name.
func (r *run) firstOf(in *invocation, name string) chain.Chain {
	if in.via == nil {
		return chain.Of(r.fset, name, in.node)
	}
	c := slices.Clone(in.via)
	c[len(c)-1].Name = name
	return c
}

func (a *application) first(name string) chain.Chain { return a.firstOf(&a.invocation, name) }

func (r *run) argument(v ir.Value) argument {
	arg := argument{r.eval(v), v, syntaxOf(v)}
	if sig, ok := v.Type().Underlying().(*types.Signature); ok && isIterator(sig) && !arg.value.refs().anyShared() {
		arg.value = r.union(arg.value, r.yielded(v))
	}
	return arg
}

// yielded returns the user's iterator fn as a slice of what it yields last.
func (r *run) yielded(fn ir.Value) *value {
	var items []*value
	for _, t := range r.f.Targets(fn).List {
		c, _ := r.callee(fn, t, invocation{node: r.instr.Syntax(), args: make([]argument, 1)})
		for _, yield := range c.Calls {
			if len(yield.Args) > 0 {
				items = append(items, r.apply(t, effects{Results: yield.Args[len(yield.Args)-1:]}, c.in)...)
			}
		}
	}
	return r.allocate(allocation{instr: fn, role: "yielded"}, access.Element, r.union(items...))
}

func (r *run) arguments(values []ir.Value) []argument {
	args := make([]argument, len(values))
	for i, v := range values {
		args[i] = r.argument(v)
	}
	return args
}

// expression returns the argument's syntax or, of variadic ones, that of one which leads to x.
func (r *run) expression(arg argument, x ref) ast.Expr {
	if list, ok := arg.source.(*ir.Composite); ok && arg.syntax == nil {
		for _, entry := range list.Entries {
			if slices.ContainsFunc(r.eval(entry.Value).refs(), func(y ref) bool { return y.root == x.root }) {
				return entry.Value.Syntax()
			}
		}
	}
	return arg.syntax
}

func (r *run) call(c *ir.Call) {
	in := invocation{node: c.Syntax(), results: c.Results}
	entry := kube.Lookup(c.Callee)
	var results []*value
	if targets, isRead := r.targetsOf(c, entry); isRead {
		in.args = r.arguments(c.Args)
		if method, ok := c.Func.(*ir.FuncValue); ok && method.Recv != nil && types.IsInterface(method.Recv.Type()) && (len(targets.List) != 1 || !targets.Complete) {
			r.leaveMethod(method.Recv, method.Obj.Name(), in)
		}
		if r.feedsHook(c) {
			r.leaveHook(r.hookCalls.Of(c.Site), in.args)
		}
		results = r.invoke(c.Func, targets, in)
	} else if r.acts(entry, c) {
		in.args = r.arguments(c.Operands)
		results = r.library(c.Callee, in)
	} else {
		r.appendsIn(c.Args)
	}
	if len(entry.Calls) == 0 && (len(c.List) == 0 || !r.pkg.Reads(c.List[0].Obj) && c.List[0].Func == nil) {
		for _, arg := range c.Args {
			r.release(arg)
		}
	}
	for i, v := range c.Results {
		if _, basic := v.Type.(*types.Basic); basic && !isFlag(v.Type) {
			continue
		}
		p := r.renew(r.variable(v))
		p.copy = entry.Copy == kube.Deep
		if i < len(results) && results[i] != nil && r.types.mayRefer(v.Type) {
			r.set(p, typedResult(results[i], v.Type))
		}
	}
}

func typedResult(v *value, t types.Type) *value {
	if v.refs().anyShared() && kube.IsObject(t) {
		return typed(v, t)
	}
	return v
}

// appendsIn evaluates those of a harmless call's arguments that write by themselves.
func (r *run) appendsIn(args []ir.Value) {
	for _, arg := range args {
		for part := range ir.Parts(arg) {
			if op, ok := part.(*ir.Op); ok && op.Kind == ir.Append {
				r.eval(op)
			}
		}
	}
}

// targetsOf returns the functions that c may run, or false if the library table says what it does.
func (r *run) targetsOf(c *ir.Call, entry *kube.Entry) (callgraph.Targets, bool) {
	switch callee := c.Callee.(type) {
	case *types.Builtin:
		return c.Targets, false
	case *types.Func:
		if entry.Request.Client == kube.Lister {
			return r.ownListers(c, callee)
		}
		return c.Targets, r.pkg.Owns(callee.Pkg()) && !entry.IsRequest() && entry.Copy != kube.Deep && entry.Queue == 0
	case *types.Var:
		return c.Targets, callee.Kind() != types.PackageVar || r.pkg.Owns(callee.Pkg())
	}
	return c.Targets, true
}

// release runs the literals in v, which code out of sight may call at any time.
func (r *run) release(v ir.Value) {
	if len(r.f.Source.Literals) == 0 {
		return
	}
	for _, fn := range literals(v) {
		in := invocation{node: fn.Syntax(), args: make([]argument, fn.(*ir.FuncValue).Literal.Sig.Params().Len())}
		r.invokeOften(fn, in)
	}
}

// invokeOften calls fn until it has found what it stores, as a retry may.
func (r *run) invokeOften(fn ir.Value, in invocation) []*value {
	before := r.memory
	results := r.invoke(fn, r.f.Targets(fn), in)
	if isLiteral(fn) && r.memory != before && len(r.calling) < 2 {
		results = r.invoke(fn, r.f.Targets(fn), in)
	}
	return results
}

// invoke calls the func value fn, and returns its results.
func (r *run) invoke(fn ir.Value, targets callgraph.Targets, in invocation) []*value {
	if i := r.f.Operand(targets.Param); i >= 0 {
		return r.invokeOperand(i, fn, targets, in)
	}
	if global, ok := fn.(*ir.Global); ok && len(targets.List) == 0 {
		return r.invokeGlobal(kube.Name(global.Var), in)
	}
	if !targets.Each && (!targets.Complete || len(targets.List) > 1) {
		r.unknown(in)
	}
	var results []*value
	for _, c := range r.callees(fn, targets, in) {
		for i, v := range r.run(c) {
			if i == len(results) {
				results = append(results, v)
			} else {
				results[i] = r.union(results[i], v)
			}
		}
	}
	return results
}

// callees returns what a call is sure to do, by its targets.
func (r *run) callees(fn ir.Value, targets callgraph.Targets, in invocation) (callees []callee) {
	if len(targets.List) == 0 || !targets.Each && !targets.Complete {
		return nil
	}
	if list := &targets.List[0]; len(targets.List) > 1 && !targets.Each {
		if r.asking[list] {
			return nil // a decorator calls its own interface; each would ask all the others
		}
		r.asking[list] = true
		defer delete(r.asking, list)
	}
	for _, t := range targets.List {
		if c, known := r.callee(fn, t, in); known {
			callees = append(callees, c)
		} else if !targets.Each {
			return nil
		}
	}
	if targets.Each {
		return callees
	}
	return agree(callees)
}

// A callee is a target, with its summary and its operands.
type callee struct {
	callgraph.Target
	effects
	in invocation
}

// callee returns false if nothing is known of the target.
func (r *run) callee(fn ir.Value, t callgraph.Target, in invocation) (callee, bool) {
	explicit := len(in.args)
	in.args = ir.Operands(r.f, fn, t, in.args, func(v ir.Value) argument { return argument{source: v} })
	sources := make([]ir.Value, len(in.args))
	for i, arg := range in.args {
		sources[i] = arg.source
	}
	c := callee{Target: t, in: in}
	known := t.Obj != nil && r.isLibrary(t)
	if !known {
		c.effects, known = r.summaryOf(t, sources)
	}
	if t.Bound {
		in.args[0], explicit = r.argument(sources[0]), explicit+1
	}
	for i := explicit; i < len(in.args); i++ {
		in.args[i].value = r.capture(sources[i], t.Maker == nil)
	}
	return c, known
}

func (r *run) isLibrary(t callgraph.Target) bool {
	return t.Func == nil && t.Maker == nil && (!r.pkg.Owns(t.Obj.Pkg()) || kube.Lookup(t.Obj).IsRequest()) || kube.Lookup(t.Obj).Copy == kube.Deep
}

// capture returns a pointer to a captured variable. Unless that is in sight, it is a new one that holds v.
func (r *run) capture(v ir.Value, inSight bool) *value {
	if _, variable := v.(*ir.Local); variable && inSight {
		return valueOf(r.step(r.locate(v), access.Address)...)
	}
	if held := r.eval(v); held != nil {
		return r.allocate(allocation{instr: v, role: "captured"}, access.Pointee, held)
	}
	return nil
}

func (r *run) run(c callee) []*value {
	switch {
	case c.Obj != nil && r.isLibrary(c.Target):
		return r.library(c.Obj, c.in)
	case slices.Contains(r.calling, c.Target):
		return nil
	}
	r.calling = append(r.calling, c.Target)
	results := r.relay(c)
	if r.calling = r.calling[:len(r.calling)-1]; len(r.calling) == 0 {
		r.relayed = nil
	}
	// A literal that the callee is given and does not call, it may keep.
	for i, arg := range c.in.args {
		if c.in.via == nil && arg.syntax != nil && !slices.ContainsFunc(c.Calls, func(called call) bool { return called.Operand == i && called.Method == "" }) {
			r.release(arg.source)
		}
	}
	return results
}

// relayed is a call that a callback makes of a func which calls others in turn.
type relayed struct {
	args    []argument
	results []*value
}

// relay applies a summary, but that of a [relayed] call once for the same arguments:
// funcs that call each other may do so in exponentially many ways.
func (r *run) relay(c callee) []*value {
	if len(r.calling) <= 2 || len(c.Calls) == 0 {
		return r.apply(c.Target, c.effects, c.in)
	}
	for _, earlier := range r.relayed[c.Target] {
		if r.budget.Spend(1); slices.EqualFunc(earlier.args, c.in.args, argument.same) {
			return earlier.results
		}
	}
	results := r.apply(c.Target, c.effects, c.in)
	if r.relayed == nil {
		r.relayed = map[callgraph.Target][]relayed{}
	}
	r.relayed[c.Target] = append(r.relayed[c.Target], relayed{c.in.args, results})
	return results
}

func (a argument) same(b argument) bool {
	return slices.EqualFunc(a.value.refs(), b.value.refs(), ref.equal) && a.value.orNothing().fields == b.value.orNothing().fields
}

// agree leaves of each callee what a call does whichever of them it runs. All
// must write to an argument, and all return something shared. One is enough for
// the receiver: only a type that was given a cached object can change it.
func agree(callees []callee) []callee {
	if len(callees) < 2 {
		return callees
	}
	argument := func(c *callee, operand int) int {
		if c.Bound {
			return operand - 1
		}
		return operand
	}
	writers, returning := map[int]int{}, 0
	for _, c := range callees {
		written := map[int]bool{}
		for _, w := range c.Writes {
			written[argument(&c, w.To.Index)] = true
		}
		for _, called := range c.Calls { // middleware does as the func that it wraps
			for _, l := range slices.Concat(called.Args...) {
				for _, from := range l.From {
					if called.Method == "" && called.Hook == 0 {
						written[argument(&c, from.Index)] = true
					}
				}
			}
		}
		for i := range written {
			writers[i]++
		}
		if c.Results != nil || kube.Lookup(c.Obj).Request.Client == kube.Lister {
			returning++
		}
	}
	var agreed []callee
	for _, c := range callees {
		c.Writes = slices.DeleteFunc(slices.Clone(c.Writes), func(w write) bool {
			i := argument(&c, w.To.Index)
			return i >= 0 && writers[i] < len(callees)
		})
		c.Calls = slices.DeleteFunc(slices.Clone(c.Calls), func(called call) bool { return called.Global == "" })
		if c.Stores = nil; returning < len(callees) {
			c.Results = nil
		}
		if returning == len(callees) || kube.Lookup(c.Obj).Request.Client != kube.Lister {
			agreed = append(agreed, c)
		}
	}
	return agreed
}

// unknown is the call of code that may have given a shallow copy maps and slices of its own.
func (r *run) unknown(in invocation) {
	for _, arg := range in.args {
		for _, x := range arg.value.refs() {
			if p := r.then(x.place, access.Pointee); !x.shared() && r.content(p).refs().anyShared() {
				r.set(p, nil)
			}
		}
	}
}

// name returns a target's name for a chain.
func (a *analyzer) name(t callgraph.Target) string {
	if t.Obj == nil || t.Maker != nil {
		return "a func literal"
	}
	if pkg := t.Obj.Pkg(); pkg != nil && pkg != a.pkg.Types && t.Obj.Parent() == pkg.Scope() {
		return pkg.Name() + "." + t.Obj.Name()
	}
	return callgraph.NameOf(t.Obj)
}
