package retry

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A request is a call to the server or a cache.
type request struct {
	kube.Request
	client, context value
	// name says which object is read. Target is what is sent or read into.
	name, target value
	// rest are the arguments of a write that may hold a patch or a precondition.
	rest []value
}

// requestOf recognises a call to a client, also through a func value.
func requestOf(call *ir.Call) kube.Request {
	if known := kube.Lookup(call.Callee); known.IsRequest() || call.Func == nil {
		return known.Request
	}
	if _, named := call.Callee.(*types.Func); !named && (len(call.List) == 0 || call.Param != nil || call.List[0].Func == nil) {
		if sig, ok := gotype.Core(call.Func.Type()).(*types.Signature); ok {
			op, _ := kube.RequestBySignature(sig)
			return op
		}
	}
	return kube.Request{}
}

func (c libraryCall) request(op kube.Request) {
	q := request{Request: op}
	if len(c.operands) > len(c.args) {
		q.client = c.operands[0]
	}
	if len(c.args) > 0 && c.class(c.Args[0].Type()) == contextClass {
		q.context = c.args[0]
	}
	if op.Object >= 0 && op.Object < len(c.args) {
		q.target = c.args[op.Object]
	}
	if op.Verb.Writes() {
		c.writeRequest(q)
		return
	}
	for i, arg := range slices.Backward(c.Args) {
		if op.Verb == kube.Get && (gotype.Is(arg.Type(), types.IsString) || op.Client == kube.Runtime && i == 1) && i < len(c.args) {
			q.name = c.args[i]
		}
	}
	if op.Client != kube.Runtime && len(c.Results) > 1 && c.Results[0].Unused || op.Client == kube.Runtime && op.Object >= 0 && c.isThrowaway(c.Args[op.Object]) {
		c.dropped = c.syntax()
	}
	c.returns(c.read(q))
	c.mayFail()
}

// isThrowaway reports whether nothing looks at what is read into target.
func (c libraryCall) isThrowaway(target ir.Value) bool {
	root, steps := ir.PathOf(target)
	use, ok := root.(*ir.Local)
	if !ok || use.Var.Obj == nil {
		_, literal := root.(*ir.Composite)
		return literal
	}
	return steps.Plain() == "" && use.Var.Obj.Kind() == types.LocalVar && c.uses(use.Var) == 1
}

func (c libraryCall) writeRequest(q request) {
	switch {
	case q.Client == kube.PatchHelper:
	case q.Client == kube.Runtime && q.Verb == kube.Patch:
		q.rest = c.args[2:3]
	case q.Verb == kube.Patch || q.Verb == kube.Delete || q.Verb == kube.Apply:
		q.rest = c.args
	}
	for i, arg := range spread(c.Args) {
		if option, _ := ir.Result(arg); option != nil && kube.Lookup(option.Callee).Object == kube.ReplacesBody {
			q.target = c.args[i]
		}
	}
	c.write(c.Call, q)
}

// upsert runs CreateOrUpdate(ctx, client, object, mutate). The call of mutate follows in the IR.
func (c libraryCall) upsert() {
	q := request{client: c.args[1], context: c.args[0], target: c.args[kube.UpsertedArgument]}
	q.Client, q.name = kube.Runtime, c.inside(q.target, name, 0, typeInfo{}, true)
	c.read(q)
	c.escape(q.target)
	if q.Verb = kube.Patch; c.known.Object == kube.GetsAndUpdates {
		q.Verb = kube.Update
	}
	c.write(c.Call, q)
}

// mayFail lets a read fail, as long as no write is assumed to.
func (c libraryCall) mayFail() {
	if n := len(c.Results); c.class(c.Results[n-1].Type) == errorClass {
		c.bindError(c.Call, noError|unrelated)
	}
}

// ask notes that the code asks the server.
func (s *state) ask(q request) {
	if q.context.is(deadline) && q.context.born < s.since {
		s.limit(0)
	}
	if s.ranOut == byLimit {
		s.ranOut = 0
	}
}

// read returns the reply, unless that is decoded into the target.
func (c libraryCall) read(q request) value {
	c.ask(q)
	key := c.nameIn(q.name)
	if key.Kind == part && c.outcome == conflict && c.stage != movedOn && c.object(key.Cell).Origin == emptied {
		for w := range c.writesOf(&c.state) {
			w.nameless = c.syntax()
		}
	}
	typ := c.info(c.Results[0].Type)
	if q.target.Kind == thing {
		typ = c.object(q.target.Cell).Type
	}
	if typ.Class != collectionClass {
		typ.Class = objectClass
	}
	reply := c.fresh(-2, typ)
	reply.Marks |= present
	o := object{
		Source: reply.Cell, Version: reply.Cell, Origin: fetched, Type: typ,
		Key: c.identity(key), Space: q.client.Space, Client: q.client.Cell, readAt: c.epoch, read: c.syntax(),
	}
	if q.Client == kube.Lister {
		o.Client = 0
	}
	if o.Space == 0 && q.name.Kind == thing {
		o.Space = c.spaceOf(c.field(q.name.Cell, namespace))
	}
	c.noteRead(o)
	if q.target.Kind == thing {
		c.overwrite(q.target.Cell, o)
		return value{}
	}
	c.setObject(reply.Cell, o)
	if c.class(c.Results[0].Type) == errorClass {
		return value{}
	}
	return reply
}

func (s *state) noteRead(o object) {
	if s.outcome == conflict && (o.Key == s.refused.Key || o.Type.Name == s.refused.Type.Name && o.Type.Name != "") {
		s.flags |= reread
	}
}

func (x *step) write(call *ir.Call, q request) {
	x.ask(q)
	if q.target.Kind != thing {
		q.target = x.fresh(-3, typeInfo{})
	}
	sent, precondition := x.sent(q)
	if !mayEqual(sent.Client, q.client.Cell) && sent.Swap != 0 {
		sent.Origin = built // one cluster's object is another's desired state
	}
	if q.Verb == kube.Create && sent.Origin == given {
		x.created.Of(sent.Source)
	}
	old, reply := x.object(q.target.Cell), x.fresh(-4, typeInfo{Class: objectClass})
	reply.Marks |= present
	saved := object{
		Source: reply.Cell, Version: reply.Cell, Origin: fetched, Type: old.Type,
		Key: old.Key, Space: old.Space, Client: q.client.Cell, readAt: reply.born,
	}
	w := x.writeHere(0, precondition)
	if w.client = q.client.Cell; w.through == nil {
		w.through = x.stepTo(cmp.Or(x.nameOf(call.Callee), "a write"))
	}
	x.attempt(w, sent, func(x *step, outcome errs) {
		o := saved
		if outcome&ofWrite != 0 {
			o.Origin = emptied
		} else {
			x.markSent(q.target.Cell)
		}
		if q.Client == kube.Runtime && o.Origin != emptied && q.Verb != kube.Delete {
			x.setObject(q.target.Cell, o)
		}
		if n := len(call.Results); n > 1 && q.Client != kube.Runtime {
			x.setObject(reply.Cell, o)
			x.bind(call.Results[0], reply)
		}
		if q.Client == kube.PatchHelper && outcome == conflict {
			outcome = otherError
		}
		if x.bindError(call, outcome); x.outcome == 0 {
			x.keepForError(call, q, old)
		}
	})
}

// keepForError ties to a write's error what its object is if the write fails; see [step.findsError].
func (x *step) keepForError(call *ir.Call, q request, old object) {
	if q.Verb == kube.Create && old.Origin == given {
		old.Version, old.Origin = noVersion, built // it is still desired state
	}
	kept := x.fresh(-6, old.Type).Cell
	x.setObject(kept, old)
	x.bind(call.Results[len(call.Results)-1], value{Kind: failure, Errs: noError | unrelated, Cell: q.target.Cell, Version: kept})
}

func (x *step) bindError(call *ir.Call, outcome errs) {
	if n := len(call.Results); n > 0 {
		x.bind(call.Results[n-1], value{Kind: failure, Errs: outcome, born: x.epoch})
	}
}

// sent returns the object as a write sends it: with the resourceVersion that
// the server will check.
func (x *step) sent(q request) (object, precondition) {
	o := x.object(q.target.Cell)
	switch version := x.rawVersion(o, q); {
	case q.Verb == kube.Update:
		return o, hasVersion
	case version != 0:
		return object{Source: version, Version: version, Origin: built, Swap: rawVersion, Escaped: true, readAt: x.bornAt(version)}, hasVersion
	case len(q.rest) == 0 || q.rest[0].Kind != patch:
		return o, mayHaveVersion
	case q.rest[0].Cell == 0: // the patch is the whole object
		return o, hasVersion
	}
	base := x.object(q.rest[0].Cell)
	switch {
	case q.rest[0].is(locked):
		if base.Version != o.Version {
			o.Version, o.Swap, o.swappedAt = base.Version, baseVersion, x.syntax()
		}
		return o, hasVersion
	case base.Origin == fetched && o.Version != base.Version && o.Origin != built && o.readAt <= base.readAt && o.Key == base.Key:
		// The object's own resourceVersion differs from the base's, so it lands in the patch.
		return o, hasVersion
	}
	return o, mayHaveVersion
}

// rawVersion returns the resourceVersion in the arguments of a patch, an apply
// or a delete of o, or 0. One of another object is only data, as in an annotation.
func (x *step) rawVersion(o object, q request) cell {
	if q.Verb == kube.Apply {
		return x.field(q.target.Cell, resourceVersion).Version
	}
	i := slices.IndexFunc(q.rest, func(v value) bool { return v.is(versioned) })
	if i < 0 {
		return 0
	}
	version := q.rest[i].Version
	namesOwner := func(v value) bool {
		return v.Kind == part && v.Path == name && v.Version == version || version > 0 && x.identity(v) == x.object(version).Key
	}
	if o.Version != version && !slices.ContainsFunc(q.rest, namesOwner) {
		return 0
	}
	return version
}

// uses counts the places that use a variable.
func (x *step) uses(v *ir.Var) int {
	if v.Captured {
		return 2
	}
	s := x.shapeOf(x.frame.fn)
	if s.uses == nil {
		s.uses = map[*ir.Var]int{}
		for instr := range x.frame.fn.Instrs() {
			for value := range ir.Values(instr) {
				if use, ok := value.(*ir.Local); ok {
					s.uses[use.Var]++
				}
			}
		}
	}
	return s.uses[v] - 1 // but for its declaration
}
