package sketch

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/summary"
)

// call sketches a call or a conversion, and returns its results.
func (k *sketcher) call(e *ast.CallExpr) []*Node {
	call := k.pkg.CallAt(e)
	if call == nil {
		return []*Node{k.expr(e.Args[0])}
	}
	if builtin, ok := call.Callee.(*types.Builtin); ok && len(mutations(builtin)) == 0 {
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

func (k *sketcher) builtin(call *summary.Call, name string) []*Node {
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
	*summary.Call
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

func (c *callSketch) request(op kube.Op) []*Node {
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

func (c *callSketch) write(op kube.Op, client, ctx, object *Node) []*Node {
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
		if option, ok := arg.(*ast.CallExpr); ok && c.pkg.CallAt(option) != nil && kube.IsSubResourceBody(c.pkg.CallAt(option).Callee) {
			n.Args[2] = c.args[i]
		}
	}
	if op.Verb == kube.Patch {
		n.Args = append(n.Args, c.args[2])
	}
	return c.step(n)
}

// objectName returns the argument of a Get that says which object to read.
func (c *callSketch) objectName(op kube.Op) *Node {
	if op.Verb == kube.Get && len(c.args) == len(c.Expr.Args) {
		for i, arg := range c.Expr.Args {
			if basic, ok := c.info.TypeOf(arg).Underlying().(*types.Basic); ok && basic.Info()&types.IsString != 0 ||
				op.Client == kube.Runtime && i == 1 {
				return c.args[i]
			}
		}
	}
	return &Node{Op: Compute}
}

// isThrowaway reports whether nothing looks at what is read into target.
func (c *callSketch) isThrowaway(target ast.Expr) bool {
	if path, ok := flow.PathOf(c.info, target); ok {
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

// library sketches a call that kube describes.
func (c *callSketch) library() ([]*Node, bool) {
	if role := errorRole(c.Call); role != 0 {
		n := c.place(&Node{Op: Failure, Var: int(role), Name: c.name(), Args: c.args}, c.Expr)
		if c.Expr.Ellipsis.IsValid() {
			n.Flags = Spread
		}
		return c.results(n), true
	}
	if results, ok := c.status(); ok {
		return results, true
	}
	if field, sets, ok := kube.Accessor(c.Callee); ok && c.recv != nil {
		part := &Node{Op: Part, Name: field, Args: []*Node{c.recv}}
		if sets {
			part.Sort = sortOf(c.Callee.Type().(*types.Signature).Params().At(0).Type())
			c.assign(c.Expr, part, c.args[0])
			return nil, true
		}
		return c.results(part), true
	}
	if carriage := kube.Carries(c.Callee); carriage != 0 && len(c.operands()) > 0 {
		return c.carry(carriage), true
	}
	switch kube.LifetimeOf(c.Callee) {
	case kube.NeverEnds:
		return c.results(&Node{Op: Context, Flags: Endless}), true
	case kube.HasDeadline:
		return c.results(&Node{Op: Context, Flags: Deadline, Args: c.args[:1]}), true
	case kube.LikeParent:
		return c.same(c.args[0]), true
	}
	if c.leadsToClient() {
		return c.same(c.recv), true
	}
	changed := mutations(c.Callee)
	if len(changed) == 0 && !kube.Computes(c.Callee) {
		return nil, false
	}
	return c.compute(changed), true
}

// status sketches the way from an error to its status, which stands for the error.
//
//	errors.As(err, &statusErr) && statusErr.Status().Code == 409
func (c *callSketch) status() ([]*Node, bool) {
	switch {
	case kube.GivesStatus(c.Callee) && c.recv != nil:
		return c.same(c.recv), true
	case !kube.FindsInChain(c.Callee) || len(c.args) != len(c.Expr.Args):
	case len(c.args) == 1 && kube.IsStatusError(c.resultTypes()[0]):
		err := c.keep(c.Expr, c.args[0])
		return []*Node{err, hasStatus(err)}, true
	case len(c.args) == 2 && c.args[1].Op == Load && kube.IsStatusError(flow.Deref(c.info.TypeOf(c.Expr.Args[1]))):
		c.assign(c.Expr, c.args[1], c.args[0])
		return []*Node{hasStatus(c.args[1])}, true
	}
	return nil, false
}

func hasStatus(err *Node) *Node {
	return &Node{Op: Failure, Sort: Truth, Var: int(kube.HasStatus), Args: []*Node{err}}
}

// leadsToClient matches the accessors on the way from a clientset or a manager
// to a method, so that the client keeps one identity.
//
//	cs.AppsV1().Deployments(ns)
func (c *callSketch) leadsToClient() bool {
	result, ok := c.info.TypeOf(c.Expr).Underlying().(*types.Interface)
	if !ok || c.recv == nil || result.NumMethods() == 0 || sortOf(c.info.TypeOf(c.Expr)) != Other {
		return false
	}
	if slices.ContainsFunc(c.args, func(arg *Node) bool { return arg.Sort != Other }) {
		return false
	}
	parent, ok := c.Cursor.Parent().Node().(*ast.SelectorExpr)
	if ok && c.info.Selections[parent] != nil && c.ids(c.Targets) == nil {
		return true
	}
	for m := range result.Methods() {
		if _, ok := kube.API(m); ok {
			return c.ids(c.Targets) == nil
		}
	}
	return false
}

func (c *callSketch) compute(changed []kube.Mutation) []*Node {
	operands := c.operands()
	for _, m := range changed {
		if m.Operand < len(operands) {
			operands[m.Operand] = c.keep(c.Expr, operands[m.Operand])
			c.emit(&Node{Op: Change, Name: m.Part, Args: []*Node{operands[m.Operand]}}, c.Expr)
		}
	}
	n := &Node{Op: Compute, Args: operands}
	if strings.HasPrefix(kube.Name(c.Callee), "strings.") && len(c.args) == 2 && kube.InConflictText(c.args[1].Name) && c.args[1].Op == Text {
		n.Op = Mentions
	}
	results := c.resultTypes()
	if len(results) == 0 || kube.IsError(results[0]) && !slices.ContainsFunc(operands, func(n *Node) bool { return n.Sort == Error }) {
		c.evaluate(c.Expr, operands...)
		return c.results(nil)
	}
	return c.results(n)
}

func (c *callSketch) carry(carriage kube.Carriage) []*Node {
	operands := c.args
	if c.recv != nil && strings.HasPrefix(c.Callee.Name(), "DeepCopy") {
		operands = c.operands()
	}
	switch carriage {
	case kube.ReturnsCopy:
		return c.results(&Node{Op: Copy, Args: operands[:1]})
	case kube.ReturnsSame:
		return c.same(operands[0])
	case kube.ReturnsKey:
		return c.results(&Node{Op: Part, Name: "Name", Args: operands[:1]})
	case kube.PatchesFrom:
		return c.results(&Node{Op: Patch, Args: operands})
	case kube.CopiesInto:
		if len(operands) > 1 {
			c.assign(c.Expr, &Node{Op: Whole, Args: operands[1:2]}, operands[0])
		}
		return c.results(nil)
	}
	// CreateOrUpdate(ctx, client, object, mutate)
	ctx, client, object := operands[0], operands[1], c.keep(c.Expr, operands[2])
	c.emit(&Node{Op: Read, Name: c.name(), Args: []*Node{client, ctx, {Op: Part, Name: "Name", Args: []*Node{object}}, object}}, c.Expr)
	c.emit(&Node{Op: Call, Name: "mutate", Args: operands[3:4], Results: []*Node{c.temporary(c.resultTypes()[1])}}, c.Expr)
	write := &Node{Op: Write, Name: c.name(), Flags: InPlace, Args: []*Node{client, ctx, object}}
	if carriage == kube.GetsAndUpdates {
		write.Flags |= Versions
	}
	return c.step(write)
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
	case kube.IsAssertion(c.Callee):
		n.Flags |= Asserts
	case c.isLibrary(c.Call):
		n.Flags |= Library
		if strings.HasPrefix(kube.Name(c.Callee), "time.") {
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

func (s *scope) isLibrary(call *summary.Call) bool {
	fn, ok := call.Callee.(*types.Func)
	return ok && !s.pkg.Owns(fn.Pkg()) && kube.IsLibrary(fn.Pkg())
}
