package sketch

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// library sketches a call that kube describes.
func (c *callSketch) library() ([]*Node, bool) {
	if role := errorRole(c.Call); role != 0 && role != kube.GivesStatus && role != kube.FindsInChain {
		n := c.place(&Node{Op: Failure, Var: int(role), Name: c.name(), Args: c.args}, c.Expr)
		if c.Expr.Ellipsis.IsValid() {
			n.Flags = Spread
		}
		return c.results(n), true
	}
	if results, ok := c.status(); ok {
		return results, true
	}
	if a := kube.Lookup(c.Callee).Accessor; a.Field != "" && c.recv != nil {
		part := &Node{Op: Part, Name: a.Field, Args: []*Node{c.recv}}
		if a.Sets {
			part.Sort = sortOf(c.Callee.Type().(*types.Signature).Params().At(0).Type())
			c.assign(c.Expr, part, c.args[0])
			return nil, true
		}
		return c.results(part), true
	}
	if carriage := kube.Lookup(c.Callee).Object; carriage != 0 && len(c.operands()) > 0 {
		return c.carry(carriage), true
	}
	switch kube.Lookup(c.Callee).Lifetime {
	case kube.NeverEnds:
		return c.results(&Node{Op: Context, Flags: Endless}), true
	case kube.HasDeadline:
		return c.results(&Node{Op: Context, Flags: Deadline, Args: c.args[:1]}), true
	case kube.LikeParent:
		return c.same(c.args[0]), true
	}
	if c.leadsToClient() {
		if len(c.args) == 1 && isString(c.info.TypeOf(c.Expr.Args[0])) {
			return c.same(&Node{Op: Narrow, Args: []*Node{c.recv, c.args[0]}}), true
		}
		return c.same(c.recv), true
	}
	changed := kube.Lookup(c.Callee).Mutates
	if len(changed) == 0 && !kube.Lookup(c.Callee).Computes() {
		return nil, false
	}
	return c.compute(changed), true
}

// status sketches the way from an error to its status, which stands for the error.
//
//	errors.As(err, &statusErr) && statusErr.Status().Code == 409
func (c *callSketch) status() ([]*Node, bool) {
	switch {
	case kube.Lookup(c.Callee).Errors == kube.GivesStatus && c.recv != nil:
		return c.same(c.recv), true
	case kube.Lookup(c.Callee).Errors != kube.FindsInChain || len(c.args) != len(c.Expr.Args):
	case len(c.args) == 1 && kube.IsStatusError(c.resultTypes()[0]):
		err := c.keep(c.Expr, c.args[0])
		return []*Node{err, hasStatus(err)}, true
	case len(c.args) == 2 && c.args[1].Op == Load && kube.IsStatusError(gotype.Deref(c.info.TypeOf(c.Expr.Args[1]))):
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
		if kube.Lookup(m).IsRequest() {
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
	if kube.Lookup(c.Callee).Data == kube.Searches && len(c.args) == 2 && kube.InConflictText(c.args[1].Name) && c.args[1].Op == Text {
		n.Op = Mentions
	}
	results := c.resultTypes()
	if len(results) == 0 || kube.IsError(results[0]) && !slices.ContainsFunc(operands, func(n *Node) bool { return n.Sort == Error }) {
		c.evaluate(c.Expr, operands...)
		return c.results(nil)
	}
	return c.results(n)
}

func (c *callSketch) carry(carriage kube.ObjectFlow) []*Node {
	operands := c.args
	if c.recv != nil && strings.HasPrefix(c.Callee.Name(), "DeepCopy") {
		operands = c.operands()
	}
	switch carriage {
	case kube.ReturnsCopy:
		return c.results(&Node{Op: Copy, Args: operands[:1]})
	case kube.ReturnsSame, kube.ReplacesBody:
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
