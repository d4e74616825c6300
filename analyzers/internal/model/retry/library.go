package retry

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A libraryCall is a call with its operands evaluated, the variadic ones one by one.
type libraryCall struct {
	*step
	*ir.Call
	known    *kube.Entry
	operands []value
	// args are the operands without the receiver.
	args []value
}

// spread returns the operands of a call with the variadic ones taken out of their slice.
func spread(operands []ir.Value) []ir.Value {
	if n := len(operands); n > 0 && operands[n-1].Syntax() == nil {
		if rest, ok := operands[n-1].(*ir.Composite); ok && gotype.Elem(rest.Type()) != nil {
			operands = slices.Clip(operands[:n-1])
			for _, entry := range rest.Entries {
				operands = append(operands, entry.Value)
			}
		}
	}
	return operands
}

func (x *step) libraryCall(call *ir.Call, known *kube.Entry) libraryCall {
	operands := x.evalAll(spread(call.Operands))
	return libraryCall{x, call, known, operands, operands[len(call.Operands)-len(call.Args):]}
}

// run applies what the table says of the call, and reports whether it says anything.
func (c libraryCall) run() bool {
	switch known := c.known; {
	case known.Errors == kube.FindsInChain:
		c.findInChain()
	case known.Effect == kube.Locks && len(c.Results) == 0:
		c.flags |= tookLock
	case known.Errors != 0:
		c.returns(c.errorResult(known, c.operands))
	case known.Accessor.Field != "" && len(c.operands) > len(c.args):
		c.accessor()
	case known.Object != 0 && len(c.operands) > 0:
		c.passObject()
	case known.Step != 0:
		c.build()
	case known.Lifetime != 0 && known.Lifetime != kube.TellsEnd:
		c.returns(c.context())
	case known.Queue == kube.Dequeues && c.outcome != 0:
		c.ended = true // the next item says nothing about this one
	case c.leadsToClient():
		client := c.operands[0]
		if len(c.args) == 1 && gotype.Is(c.Args[0].Type(), types.IsString) {
			client.Space = c.spaceOf(c.args[0])
		}
		c.returns(client)
	case len(known.Mutates) > 0 || known.Calls != nil || known.Computes() && known.Clock == 0 && known.Lifetime == 0:
		c.computes()
	default:
		return false
	}
	return true
}

// returns gives the call its first result. The call is taken to succeed.
func (c libraryCall) returns(first value) {
	for i, result := range c.Results {
		switch typ := c.info(result.Type); {
		case i == 0 && first.Kind != 0:
			c.bind(result, first)
		case typ.Class == errorClass:
			c.bind(result, value{Kind: failure, Errs: noError, born: c.epoch})
		default:
			c.bind(result, c.fresh(i, typ))
		}
	}
}

// findInChain follows the way from an error to its status, which stands for the error.
//
//	errors.As(err, &statusErr) && statusErr.Status().Code == 409
func (c libraryCall) findInChain() {
	switch {
	case len(c.args) == 1 && kube.IsStatusError(c.Results[0].Type):
		c.bind(c.Results[0], c.args[0])
		c.bind(c.Results[1], hasStatus(c.args[0]))
	case len(c.args) == 2 && c.args[1].Kind == pointer && kube.IsStatusError(gotype.Deref(c.Args[1].Type())):
		c.storeIn(c.args[1], "", c.args[0], errorClass, false)
		c.returns(hasStatus(c.args[0]))
	default:
		c.returns(value{})
		c.bind(c.Results[len(c.Results)-1], c.isOwnError(c.args[0]))
	}
}

func (c libraryCall) accessor() {
	a, owner := c.known.Accessor, c.operands[0]
	if a.Sets {
		c.storeIn(owner, access.Field(a.Field), c.args[0], c.class(c.Args[0].Type()), true)
	} else {
		c.returns(c.inside(owner, access.Field(a.Field), 0, typeInfo{}, true))
	}
}

func (c libraryCall) passObject() {
	operands, values := c.args, c.Args
	if c.known.Copy == kube.Deep {
		operands, values = c.operands, c.Operands
	}
	switch c.known.Object {
	case kube.ReturnsCopy:
		name := cellName{frame: c.frame, instr: c.Call, born: c.epoch}
		c.returns(c.copyOf(operands[0], name, c.info(c.Results[0].Type)))
	case kube.ReturnsSame, kube.ReplacesBody:
		c.returns(operands[0])
	case kube.ReturnsKey:
		c.returns(c.inside(operands[0], name, 0, typeInfo{}, true))
	case kube.PatchesFrom:
		c.returns(value{Kind: patch, Cell: operands[0].Cell, Marks: present | c.marksOf(operands)&locked, born: operands[0].born})
	case kube.ReturnsDifference:
		c.returns(c.difference(operands[0], operands[1]))
	case kube.ReplacesAny:
		c.flags |= mayReread | mayChange
	case kube.CopiesInto:
		if len(operands) > 1 {
			c.replace(c.pointee(operands[1]), operands[0], c.class(values[0].Type()))
		}
		c.returns(value{})
	case kube.GetsAndUpdates, kube.GetsAndPatches:
		c.upsert()
	}
}

// difference returns a raw patch. It holds a resourceVersion if that was taken off the old object.
func (c libraryCall) difference(from, to value) value {
	v := c.fresh(0, typeInfo{Class: collectionClass})
	if c.isContent(from) && c.isContent(to) && c.object(from.Cell).Swap == clearedVersion && c.object(to.Cell).Version != noVersion {
		v.Marks, v.Version = versioned, c.object(to.Cell).Version
	}
	return v
}

func (c libraryCall) context() value {
	if c.known.Lifetime == kube.LikeParent || len(c.args) > 0 && c.args[0].is(deadline) && c.known.Lifetime == kube.HasDeadline {
		return c.args[0]
	}
	v := c.fresh(0, typeInfo{Class: contextClass})
	if v.Marks = deadline; c.known.Lifetime == kube.NeverEnds {
		v.Marks = endless
	}
	return v
}

// leadsToClient matches the accessors on the way from a clientset or a manager
// to a method, so that the client keeps one identity.
//
//	cs.AppsV1().Deployments(ns)
func (c libraryCall) leadsToClient() bool {
	if len(c.Results) != 1 || len(c.operands) == len(c.args) || len(c.args) > 1 || len(c.List) > 0 && c.pkg.Reads(c.List[0].Obj) {
		return false
	}
	result, ok := c.Results[0].Type.Underlying().(*types.Interface)
	if !ok || c.class(c.Results[0].Type) != otherClass {
		return false
	}
	if c.known.Effect == kube.Pure && c.known.ReadOnly {
		return true
	}
	for m := range result.Methods() {
		if kube.Lookup(m).IsRequest() {
			return true
		}
	}
	return false
}

// setsNestedVersion runs a call that sets or removes the resourceVersion in an object's map, and reports whether it is one.
//
//	unstructured.SetNestedField(u.Object, version, "metadata", "resourceVersion")
func (c libraryCall) setsNestedVersion(fields value) bool {
	if last := c.args[len(c.args)-1]; last.Kind != constant || last.Path != versionKey {
		return false
	}
	version := c.args[1]
	if version.Kind == constant {
		version.Path = ""
	}
	c.storePart(fields.Cell, resourceVersion, version, otherClass)
	return true
}

// computes runs a call whose results depend on its operands alone.
func (c libraryCall) computes() {
	for _, m := range c.known.Mutates {
		if m.Operand >= min(len(c.operands), len(c.Operands)) {
			continue
		}
		switch v := c.operands[m.Operand]; {
		case v.Kind == pointer:
			c.clobber(v)
		case v.Kind != part:
			c.mutate(v, m.Steps())
			c.markStepped(v)
		case v.Path != content || !c.setsNestedVersion(v):
			c.mutate(v, m.Steps())
			c.markEdited(c.Operands[m.Operand], v)
		}
	}
	operands := slices.Clone(c.operands)
	for i, v := range operands {
		operands[i] = c.pointee(v)
	}
	switch {
	case c.known.Data == kube.Searches && len(c.args) == 2 && c.args[1].Kind == constant && kube.InConflictText(string(c.args[1].Path)):
		c.returns(c.mentions(c.args[0]))
	case len(c.Results) > 0 && gotype.IsFunc(c.Results[0].Type) && len(c.known.Aliases) > 0 && c.known.Aliases[0].Operand < len(operands):
		c.returns(operands[c.known.Aliases[0].Operand]) // an iterator stands for its collection
	case len(c.Results) == 0, c.class(c.Results[0].Type) == errorClass && !slices.ContainsFunc(operands, isFailure):
		c.pass()
		c.look(operands...)
		c.returns(value{})
	default:
		name := cellName{frame: c.frame, instr: c.Call, born: c.epoch}
		c.returns(c.compute(name, c.info(c.Results[0].Type), operands, c.marksOf(operands)))
	}
}

func isFailure(v value) bool { return v.Kind == failure }

// clobber notes that unknown code has the address of a variable, and so may look at it or set it.
func (x *step) clobber(address value) {
	old := x.pointee(address)
	typ := x.cells[max(old.Cell, 0)].typ
	switch old.Kind {
	case pointer:
		return
	case boolean:
		typ.Class = boolClass
	case failure:
		typ.Class = errorClass
	}
	name := cellName{frame: x.frame, instr: x.instr, n: -1 - int(address.index), born: x.epoch}
	x.values = x.values.Set(int(address.index), x.compute(name, typ, []value{old}, old.Marks|volatile))
}
