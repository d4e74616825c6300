package sketch

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// call sketches a call or a conversion, and returns its results.
func (k *sketcher) call(e *ast.CallExpr) []*Node {
	call := k.pkg.CallAt(e)
	if call == nil {
		return []*Node{k.expr(e.Args[0])}
	}
	if builtin, ok := call.Callee.(*types.Builtin); ok && len(kube.Lookup(builtin).Mutates) == 0 {
		return k.builtin(call, builtin.Name())
	}
	c := &callSketch{sketcher: k, Call: call}
	c.evaluateOperands()
	if op, ok := k.request(call); ok {
		return c.request(op)
	}
	if r, ok := k.retrier(call); ok {
		return c.step(&Node{Op: Retry, Name: call.Callee.Name(), Retrier: r, Args: c.args})
	}
	if results, ok := c.library(); ok {
		return results
	}
	return c.ordinary()
}

func (k *sketcher) builtin(call *callgraph.Call, name string) []*Node {
	t := k.info.TypeOf(call.Expr)
	n := typed(Compute, t)
	for _, arg := range call.Expr.Args {
		if !k.info.Types[arg].IsType() {
			n.Args = append(n.Args, k.expr(arg))
		}
	}
	switch {
	case name == "append":
		n.Op = Resize
	case name == "make", name == "new" && len(n.Args) == 0:
		n = typed(New, t)
	case name == "new":
		n.Op = Copy
	}
	return []*Node{n}
}

// A callSketch is a call whose operands have been sketched.
type callSketch struct {
	*sketcher
	*callgraph.Call
	recv *Node // nil unless it calls a method
	args []*Node
}

func (c *callSketch) evaluateOperands() {
	if c.Receiver() != nil {
		c.recv = c.selected(ast.Unparen(c.Expr.Fun).(*ast.SelectorExpr))
	}
	n := len(c.Expr.Args)
	if n == 1 {
		if tuple, ok := c.info.TypeOf(c.Expr.Args[0]).(*types.Tuple); ok {
			n = tuple.Len()
		}
	}
	c.args = c.values(c.Expr.Args, n)
}

func (c *callSketch) operands() []*Node {
	if c.recv == nil {
		return c.args
	}
	return slices.Concat([]*Node{c.recv}, c.args)
}

func (c *callSketch) resultTypes() []types.Type {
	t := c.info.TypeOf(c.Expr)
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []types.Type{t}
	}
	var list []types.Type
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

// step emits a step that gives the call's results.
func (c *callSketch) step(n *Node) []*Node {
	for _, t := range c.resultTypes() {
		n.Results = append(n.Results, c.temporary(t))
	}
	c.emit(n, c.Expr)
	return slices.Clone(n.Results)
}

// results returns first, or nothing special if that is nil, as the first of
// the call's results. The call is taken to succeed.
func (c *callSketch) results(first *Node) []*Node {
	var results []*Node
	for _, t := range c.resultTypes() {
		switch {
		case first != nil && results == nil:
			first.Sort, first.Type = typed(0, t).Sort, typed(0, t).Type
			results = append(results, first)
		case kube.IsError(t):
			results = append(results, &Node{Op: Nil})
		default:
			results = append(results, typed(Compute, t))
		}
	}
	return results
}

// same returns n as the call's first result, whatever sort it has.
func (c *callSketch) same(n *Node) []*Node {
	results := c.results(nil)
	results[0] = n
	return results
}

func (c *callSketch) request(op kube.Request) []*Node {
	client, ctx := c.recv, &Node{Op: Nil}
	if client == nil {
		client = &Node{Op: Nil}
	}
	if len(c.args) > 0 && c.args[0].Sort == Ctx {
		ctx = c.args[0]
	}
	object := &Node{Op: Nil}
	if op.Object >= 0 && op.Object < len(c.args) {
		object = c.args[op.Object]
	}
	if op.Verb.Writes() {
		return c.write(op, client, ctx, object)
	}
	n := &Node{Op: Read, Name: c.name(), Args: []*Node{client, ctx, c.objectName(op)}}
	switch {
	case op.Client == kube.Lister:
		n.Flags = Cached
	case op.Client == kube.Runtime && op.Verb != kube.Watch:
		n.Args = append(n.Args, object)
		if op.Object >= 0 && op.Object < len(c.Expr.Args) && c.isThrowaway(c.Expr.Args[op.Object]) {
			n.Flags = Unused
		}
	}
	return c.step(n)
}

func (c *callSketch) write(op kube.Request, client, ctx, object *Node) []*Node {
	n := &Node{Op: Write, Name: c.name(), Args: []*Node{client, ctx, object}}
	if op.Verb == kube.Update {
		n.Flags |= Versions
	}
	if op.Client != kube.Runtime || op.Verb == kube.Delete || len(c.args) != len(c.Expr.Args) {
		if op.Verb == kube.Patch || op.Verb == kube.Delete {
			n.Args = append(n.Args, c.args...) // the body or a precondition may hold a resourceVersion
		}
		return c.step(n)
	}
	n.Flags |= InPlace
	for i, arg := range c.Expr.Args {
		if option, ok := arg.(*ast.CallExpr); ok && c.pkg.CallAt(option) != nil && kube.Lookup(c.pkg.CallAt(option).Callee).Object == kube.ReplacesBody {
			n.Args[2] = c.args[i]
		}
	}
	if op.Verb == kube.Patch {
		n.Args = append(n.Args, c.args[2])
	}
	return c.step(n)
}

// objectName returns the argument of a Get that says which object to read.
func (c *callSketch) objectName(op kube.Request) *Node {
	if op.Verb == kube.Get && len(c.args) == len(c.Expr.Args) {
		for i, arg := range c.Expr.Args {
			if isString(c.info.TypeOf(arg)) || op.Client == kube.Runtime && i == 1 {
				return c.args[i]
			}
		}
	}
	return &Node{Op: Compute}
}

// isThrowaway reports whether nothing looks at what is read into target.
func (c *callSketch) isThrowaway(target ast.Expr) bool {
	if path, ok := access.Of(c.info, target); ok {
		return path.Fields == "" && path.Var.Kind() == types.LocalVar && c.uses[path.Var] == 1
	}
	address, ok := target.(*ast.UnaryExpr)
	if ok {
		_, ok = address.X.(*ast.CompositeLit)
	}
	return ok
}

func (c *callSketch) name() string {
	if c.Callee == nil {
		return "a func value"
	}
	return c.Callee.Name()
}

// ordinary sketches a call of the user's code, or of code that is not known.
func (c *callSketch) ordinary() []*Node {
	n := &Node{Op: Call, Name: c.name(), Targets: c.ids(c.Targets)}
	fun := c.recv
	if _, static := c.Callee.(*types.Func); fun != nil {
		n.Flags |= Method
	} else if static {
		fun = &Node{Op: Nil}
	} else {
		fun = c.expr(c.Expr.Fun)
	}
	n.Args = slices.Concat([]*Node{fun}, c.args)
	if c.Expr.Ellipsis.IsValid() {
		n.Flags |= Spread
	}
	switch {
	case n.Targets != nil:
		n.Flags |= c.ownFlags()
	case kube.Lookup(c.Callee).Effect == kube.Asserts:
		n.Flags |= Asserts
	case c.isLibrary(c.Call):
		n.Flags |= Library
		if kube.Lookup(c.Callee).Clock != 0 {
			n.Flags |= Clock
		}
	}
	return c.step(n)
}

func (c *callSketch) ownFlags() Flags {
	flags := Own
	for _, target := range c.List {
		traits, read := c.traits.Of(target)
		if !read {
			return 0
		}
		if traits&changes != 0 {
			flags |= Changes
		}
		if traits&stores != 0 {
			flags |= Stores
		}
	}
	return flags
}

func (s *scope) isLibrary(call *callgraph.Call) bool {
	fn, ok := call.Callee.(*types.Func)
	return ok && !s.pkg.Owns(fn.Pkg()) && kube.IsLibrary(fn.Pkg())
}
