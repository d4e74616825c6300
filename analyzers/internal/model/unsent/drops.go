package unsent

import (
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Reason says why a write drops a change.
type Reason int

// The reasons.
const (
	// StatusIgnored is a change of the status, sent by a plain write.
	StatusIgnored Reason = iota + 1
	// OnlyStatusSent is another change, sent by a status write.
	OnlyStatusSent
	// BaseIsObject is a patch that is computed against the object itself.
	BaseIsObject
	// BaseHasChange is a patch whose base was copied after the change.
	BaseHasChange
	// OutsideMutate is a change that the Get in CreateOrUpdate overwrites.
	OutsideMutate
)

// A Drop is a write, and the changes that it drops.
type Drop struct {
	Reason Reason
	// Write may be a call of a helper that writes.
	Write  *ir.Call
	Object ir.Value
	// Base is what a patch is computed against, or nil.
	Base ir.Value
	// Copy is the call that made Base, for BaseHasChange.
	Copy *ir.Call
	// Changes are in the order of their blocks. For BaseIsObject there may be none.
	Changes []*Change
	// Stored are the other changes, which the write does store.
	Stored []*Change
}

// A Change is a store into a part of an object.
type Change struct {
	Instr ir.Instr
	// Part is the way from the object, such as ".Status.Phase". It is set once a write meets the change.
	Part access.Steps
	// TooLate is a write that would store the change, had a reply not overwritten it; or nil.
	TooLate *ir.Call

	event
	usage     usage
	droppedBy *Drop
}

// usage is what else becomes of a change, on any path.
type usage uint8

const (
	stored       usage = 1 << iota // a write has it
	kept                           // it is copied, made again, or seen by unknown code
	consulted                      // something is computed from it
	leftToCaller                   // the function succeeds without sending it
)

// InLiteral reports whether the part is set where the object is built.
func (c *Change) InLiteral() bool { return c.Kind == initializes }

// stages is where a change may be.
type stages uint8

const (
	inMemory stages = 1 << iota
	inBase
	ignored // by a write that leaves the object as it is
	overwritten
)

// A follower follows the changes of one function.
type follower struct {
	*Result
	f       *ir.Func
	budget  *dataflow.Budget
	events  map[ir.Instr][]event
	changes dataflow.Numbering[changeKey]
	known   map[changeKey]*Change
	// changed lists the places of the changes, and movedOn says that one has come further than memory.
	changed map[*ir.Var][]Place
	movedOn bool
	// bases has the calls that copy an object for a patch of that object.
	bases map[*ir.Call]bool
	drops []*Drop
}

type changeKey struct {
	instr ir.Instr
	Place
}

type state = dataflow.Map[stages]

// Drops returns the writes in f that drop a change.
func (r *Result) Drops(source *callgraph.Func) (drops []Drop) {
	if !slices.ContainsFunc(source.Calls, r.maySend) {
		return nil
	}
	w := &follower{Result: r, f: r.pkg.Lower(source), budget: dataflow.NewBudget(source), known: map[changeKey]*Change{}, changed: map[*ir.Var][]Place{}}
	w.readEvents(w.f)
	dataflow.Problem[state]{
		Instr: w.instr,
		Join: func(old, next state) (state, bool) {
			return old.Join(next, func(_ int, a, b stages) stages { return a | b })
		},
	}.Solve(w.f, w.budget)
	for _, d := range w.drops {
		d.Changes = slices.DeleteFunc(d.Changes, func(c *Change) bool { return d.Reason != BaseIsObject && c.isExcused(d) })
		if len(d.Changes) > 0 || d.Reason == BaseIsObject {
			drops = append(drops, *d)
		}
	}
	return drops
}

// isExcused reports whether the program may do what it means to although d drops the change.
func (c *Change) isExcused(d *Drop) bool {
	switch {
	case c.usage&kept != 0:
		return true
	case c.usage&stored != 0:
		return c.TooLate == nil || c.inHelper // which may make it only on the paths that store it
	case d.Reason == OutsideMutate:
		return false
	case len(d.Stored) > 0 && (c.Kind == mirrors || c.usage&leftToCaller != 0):
		return true // the write is there for other changes
	}
	// A default may be meant for this reconcile alone. A deferred status write does not follow it to store it.
	inPassing := d.Reason == OnlyStatusSent && d.Write.Mode == ir.Deferred && !c.Part.Within(metadata)
	return inPassing || c.usage&consulted != 0 && !c.Part.Within(status)
}

// maySend reports whether a call is a write, or is given an object or a func and may lead to one.
func (r *Result) maySend(call *callgraph.Call) bool {
	if entry := kube.Lookup(call.Callee); entry.IsRequest() || entry.Object.Upserts() {
		return entry.Request.Verb == kube.Update || entry.Request.Verb == kube.Patch || entry.Object.Upserts()
	}
	if entry := kube.Lookup(call.Callee); entry.Calls != nil || entry.Retries() {
		return true
	}
	return slices.ContainsFunc(r.summaries.Distinct(call.List), func(t callgraph.Target) bool {
		summary, _ := r.summaries.Of(nil, t, nil)
		return slices.ContainsFunc(summary, func(e operandEvent) bool { return e.Kind == sends || e.Kind == runs })
	})
}

func (w *follower) readEvents(f *ir.Func) {
	read := reader{f: f, of: func(t callgraph.Target, operands []ir.Value) ([]operandEvent, bool) {
		return w.summaries.Of(f, t, operands)
	}}
	read.distinct = func(call *ir.Call) []callgraph.Target { return w.summaries.Targets(f, call) }
	w.events, w.bases = map[ir.Instr][]event{}, map[*ir.Call]bool{}
	sent := map[*ir.Var][]Place{}
	touched := map[*ir.Var]bool{} // a base may be changed to force a field into the patch
	for instr := range f.Instrs() {
		w.events[instr] = read.events(instr)
		for _, e := range w.events[instr] {
			if (e.Kind == sends || e.Kind == upserts) && !slices.Contains(sent[e.Var], e.Place) {
				sent[e.Var] = append(sent[e.Var], e.Place)
			}
			if (e.stores() || e.Kind == escapes || e.Kind == handed) && e.Var.Obj == nil {
				touched[e.Var] = true
			}
		}
	}
	for instr, events := range w.events {
		for _, e := range events {
			if copied := copyOf(e); copied != nil && !touched[copied.Results[0]] {
				w.bases[copied] = true
			}
		}
		w.events[instr] = slices.DeleteFunc(events, func(e event) bool { return !slices.ContainsFunc(sent[e.Var], e.overlaps) })
	}
}

// copyOf returns the call that copied the object of a patch to make its base, or nil.
func copyOf(patch event) *ir.Call {
	if patch.base == nil {
		return nil
	}
	base := placeOf(patch.base)
	if base.Var == nil || base.Steps != "" {
		return nil
	}
	call, ok := base.Var.Def().(*ir.Call)
	if !ok || kube.Lookup(call.Callee).Copy != kube.Deep || placeOf(call.Operands[0]) != patch.Place {
		return nil
	}
	return call
}

func (w *follower) instr(s state, instr ir.Instr) state {
	if ret, ok := instr.(*ir.Return); ok && succeeds(ret) {
		for i, stage := range s.All() {
			if c := w.known[w.changes.Key(i)]; stage&inMemory != 0 && slices.Contains(w.f.Operands, c.Var) {
				c.usage |= leftToCaller
			}
		}
	}
	for _, e := range w.events[instr] {
		if w.mayConcern(e) {
			s = w.meetAll(s, e, instr)
		}
		if e.Kind == sends && isOwnBase(e, instr) {
			w.drop(BaseIsObject, e, instr)
		}
		if e.stores() {
			key := changeKey{instr, e.Place}
			if w.known[key] == nil {
				w.known[key] = &Change{Instr: instr, event: e}
				if !slices.Contains(w.changed[e.Var], e.Place) {
					w.changed[e.Var] = append(w.changed[e.Var], e.Place)
				}
			}
			s = s.Set(w.changes.Of(key), inMemory)
		}
	}
	return s
}

// mayConcern reports whether an event can tell anything about a change that has been seen.
func (w *follower) mayConcern(e event) bool {
	return (w.movedOn || e.Kind != changes && e.Kind != mirrors) && slices.ContainsFunc(w.changed[e.Var], e.overlaps)
}

func (w *follower) meetAll(s state, e event, instr ir.Instr) state {
	for i, stage := range s.All() {
		w.budget.Spend(1)
		if c := w.known[w.changes.Key(i)]; c.overlaps(e.Place) {
			next := w.meet(c, stage, e, instr)
			s, w.movedOn = s.Set(i, next), w.movedOn || next&^inMemory != 0
		}
	}
	return s
}

func succeeds(ret *ir.Return) bool {
	return !slices.ContainsFunc(ret.Results, func(v ir.Value) bool { return kube.IsError(v.Type()) && !ir.IsNil(v) })
}

// meet returns the stages of a change after an event on its place.
func (w *follower) meet(c *Change, stage stages, e event, instr ir.Instr) stages {
	switch call, _ := instr.(*ir.Call); e.Kind {
	case changes, mirrors:
		if stage != inMemory {
			c.usage |= kept
		}
	case reads:
		if stage != overwritten {
			c.usage |= consulted
		}
	case copies:
		if w.bases[call] && stage&inMemory != 0 {
			return stage&^inMemory | inBase
		}
		if stage != overwritten {
			c.usage |= kept
		}
	case escapes, handed:
		c.usage |= kept
	case replaces:
		return 0
	case sends, upserts:
		return w.send(c, stage, e, instr)
	}
	return stage
}

func (w *follower) send(c *Change, stage stages, e event, instr ir.Instr) stages {
	if !c.within(e.Place) {
		return stage
	}
	c.Part = c.Steps[len(e.Steps):]
	reason := w.dropReason(c, stage, e, instr)
	if stage&overwritten != 0 && reason == 0 && e.To != kube.OtherEndpoint && c.droppedBy != nil && c.TooLate == nil {
		c.TooLate = instr.(*ir.Call)
	}
	switch {
	case stage == overwritten:
		return stage
	case reason == 0:
		c.usage |= stored
		for _, other := range []Reason{StatusIgnored, OnlyStatusSent} {
			if d := w.drop(other, e, instr); isContent(c.Part) && c.Kind != initializes && !slices.Contains(d.Stored, c) {
				d.Stored = append(d.Stored, c)
			}
		}
		return 0
	case c.droppedBy == nil:
		c.droppedBy = w.drop(reason, e, instr)
		c.droppedBy.Changes = append(c.droppedBy.Changes, c)
	}
	if e.Overwrites && !w.sendsBoth(instr, e) || e.Kind == upserts {
		return overwritten
	}
	return ignored
}

// sendsBoth reports whether a helper sends the object by several calls, in an order that is not known.
func (w *follower) sendsBoth(instr ir.Instr, e event) bool {
	return slices.ContainsFunc(w.events[instr], func(other event) bool { return other.Kind == sends && other.Place == e.Place && other.To != e.To })
}

var (
	status   = access.Field(kube.StatusField)
	metadata = access.Field(kube.MetadataField)
)

// dropReason returns why a write drops a change, or 0.
func (w *follower) dropReason(c *Change, stage stages, e event, instr ir.Instr) Reason {
	kind := e.object.Type()
	switch isStatus := c.Part.Within(status); {
	case !isContent(c.Part) || types.IsInterface(kind) && e.base == nil:
	case e.Kind == upserts:
		if !isStatus && !kube.IsSetOnce(kind, strings.TrimPrefix(string(widen(c.Part)), ".")) {
			return OutsideMutate
		}
	case c.Kind == initializes:
	case isOwnBase(e, instr):
		return BaseIsObject
	case e.To == kube.MainEndpoint && isStatus && (kube.IsBuiltIn(kind) || w.withStatus[kube.TypeName(kind)]):
		return StatusIgnored
	case e.To == kube.StatusEndpoint && !isStatus && !kube.IsUnstructured(kind) &&
		(!c.Part.Within(metadata) || kube.StatusWriteDrops(kind, widen(c.Part)[len(metadata):].Name())):
		return OnlyStatusSent
	case stage&inMemory == 0 && stage&inBase != 0 && w.bases[copyOf(e)]:
		return BaseHasChange
	}
	return 0
}

// isContent reports whether a part of an object says what it should be or how it is doing, and not which it is.
func isContent(part access.Steps) bool {
	first, rest := part.Cut()
	if second, _ := rest.Cut(); first == metadata {
		return kube.IsUserMetadata(second.Name())
	}
	return first.Name() != "" && !kube.IsBookkeeping(first.Name())
}

// isOwnBase reports whether a patch is computed against the very object that it is sent for.
func isOwnBase(e event, instr ir.Instr) bool {
	if e.base == nil || placeOf(e.base) != e.Place {
		return false
	}
	inline := e.base.Syntax() != nil && e.object.Syntax() != nil && instr.Syntax().Pos() <= e.base.Syntax().Pos() &&
		types.ExprString(e.base.Syntax()) == types.ExprString(e.object.Syntax())
	return inline || e.isStable()
}

func (w *follower) drop(reason Reason, e event, instr ir.Instr) *Drop {
	call := instr.(*ir.Call)
	if call.Via != nil && kube.Lookup(call.Via.Callee).Object.Upserts() {
		call = call.Via
	}
	i := slices.IndexFunc(w.drops, func(d *Drop) bool { return d.Write == call && d.Reason == reason && d.Object == e.object })
	if i < 0 {
		i, w.drops = len(w.drops), append(w.drops, &Drop{Reason: reason, Write: call, Object: e.object, Base: e.base, Copy: copyOf(e)})
	}
	return w.drops[i]
}
