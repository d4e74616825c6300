package retry

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

func (x *step) operation(op *ir.Op) value {
	var args []value
	for _, arg := range op.Args {
		if arg != nil {
			args = append(args, x.eval(arg))
		}
	}
	all := x.marksOf(args)
	switch op.Kind {
	case ir.Convert, ir.Assert, ir.Narrow:
		return args[0]
	case ir.Not:
		return x.decision(args[0].isTrue().Not(), args)
	case ir.And:
		return x.decision(args[0].isTrue().And(args[1].isTrue()), args)
	case ir.Or:
		return x.decision(args[0].isTrue().Or(args[1].isTrue()), args)
	case ir.Equal:
		return x.equal(args[0], args[1])
	case ir.Is:
		if kube.IsStatusError(op.Tested) {
			return hasStatus(args[0])
		}
	case ir.Slice, ir.Append:
		return x.resized(op, args)
	case ir.Ready:
		return x.signal(args[0], typeInfo{Class: boolClass})
	case ir.More:
		return x.more(op)
	case ir.Key:
		return x.rangeKey(op)
	case ir.Arithmetic:
		if gotype.Is(op.Type(), types.IsNumeric) {
			return x.count(op, args)
		}
	}
	return x.compute(x.place(op), x.info(op.Type()), args, all)
}

// marksOf returns all the marks of the values.
func (x *step) marksOf(values []value) (all marks) {
	for _, v := range values {
		if all |= v.Marks; v.stepped >= x.since && v.born < x.since {
			all |= counted
		}
		if v.Kind == part && x.outcome != 0 && v.born >= x.since {
			all |= renewed
		}
	}
	return all
}

// decision returns a boolean that depends on args.
func (x *step) decision(t dataflow.Truth, args []value) value {
	v := boolValue(t, x.marksOf(args))
	v.until = untilOf(args)
	return v
}

// untilOf returns the caller's context or channel, if that alone makes the values volatile.
func untilOf(values []value) (until cell) {
	for _, v := range values {
		if v.is(volatile) && (v.until == 0 || !mayEqual(until, v.until)) {
			return 0
		}
		until = max(until, v.until)
	}
	return until
}

// compute returns a value of which it is only known what went into it.
func (x *step) compute(name cellName, typ typeInfo, args []value, all marks) value {
	x.look(args...)
	if old, ok := newestPart(args); ok && typ.Class == collectionClass {
		if !old.is(versioned) && old.Path != resourceVersion {
			return old
		}
	}
	v := x.unknown(name, typ)
	v.Marks, v.until = all&derived, untilOf(args)
	for _, arg := range args {
		if x.outcome != 0 && arg.Kind == thing && x.cells[arg.Cell].typ.Class == collectionClass && x.field(arg.Cell, stepped).Kind != 0 {
			v.Marks |= volatile
		}
		if v.takeVersion(arg); arg.holdsConflict() || x.capturesConflict(arg) {
			v.Marks |= quoted
		}
	}
	if v.is(quoted) && (v.Kind == boolean || v.Kind == failure) {
		v.Marks |= obscure
	}
	if v.Kind == failure && v.is(obscure) {
		v.Errs |= conflict
	}
	return v
}

func (v value) holdsConflict() bool { return v.Kind == failure && v.Errs&(conflict|flattened) != 0 }

// capturesConflict reports whether v is a literal that can look at the write's conflict.
func (x *step) capturesConflict(v value) bool {
	target, ok := x.targetOf(v)
	return ok && x.outcome == conflict && slices.ContainsFunc(x.withCaptured(callee{Target: target, env: v.Cell}), value.holdsConflict)
}

// newestPart returns the map or list of an object that a new map or list is derived from.
func newestPart(args []value) (from value, ok bool) {
	for _, v := range args {
		if v.Kind == part && (!ok || v.born > from.born || v.Path == resourceVersion) {
			from, ok = v, true
		}
	}
	from.Path = collection(from.Path)
	from.Marks |= edited | detached
	return from, ok
}

func (x *step) count(op *ir.Op, args []value) value {
	v := x.unknown(x.place(op), typeInfo{})
	for _, arg := range args {
		if arg.Kind == part {
			return v // the object's numbers count nothing
		}
	}
	old := args[0]
	if old.Kind == thing {
		v.Cell = old.Cell
	}
	for _, arg := range args {
		v.born, v.Marks = min(v.born, arg.born), v.Marks|arg.Marks&derived
	}
	v.stepped = x.epoch
	up, down := op.Token == token.ADD && op.Syntax() == nil, op.Token == token.SUB && op.Syntax() == nil
	switch {
	case old.stepped == x.epoch && (up && old.is(lowered) || down && old.is(raised)):
		v.stepped = 0 // the attempt is given back
	case old.stepped == x.epoch && x.epoch > 0:
	case up:
		v.Marks |= raised
	case down:
		v.Marks |= lowered
	}
	return v
}

// resized returns a slice with fewer or more elements. Its length can count attempts.
func (x *step) resized(op *ir.Op, args []value) value {
	old := args[0]
	if op.Kind == ir.Slice {
		if old.Kind != part {
			old.stepped = x.epoch
		}
		if old.Kind == thing && op.Args[1] != nil && x.field(old.Cell, anyElement).Kind == 0 {
			old.Cell = x.shifted(old.Cell, op)
		}
		return old
	}
	more := args[1]
	if more.Kind == thing && op.Args[1].Syntax() == nil {
		more = x.field(more.Cell, anyElement)
	}
	v, ok := newestPart([]value{old, more})
	switch {
	case more.failed() || old.failed():
		v = old.join(more)
		v.Errs &^= noError
	case ok:
		return v
	default:
		v = x.unknown(x.place(op), typeInfo{})
		if old.Kind == thing {
			v.Cell = old.Cell
		}
		v.Marks = old.Marks & derived
		x.hold(&v, anyElement, more)
	}
	v.born, v.stepped = old.born, x.epoch
	return v
}

// shifted returns the list that s[n:] makes of s, in which each index has another element.
func (x *step) shifted(list cell, op *ir.Op) cell {
	old := x.cells[list]
	id := x.cell(cellName{frame: x.frame, value: op, parent: list, born: old.born}, old.typ)
	x.cells[id].origin, x.cells[id].client = old.origin, old.client
	return id
}

// more returns whether a range has another round. If the range is the retry, that is its limit.
func (x *step) more(op *ir.Op) value {
	if x.here() == x.retry && x.retry != nil && x.retry.loop.Over == op.Args[0] {
		if unknown, ok := op.Args[0].(*ir.Op); ok && unknown.Kind == ir.Unknown {
			return boolValue(dataflow.Unknown, volatile) // a library's loop, which its caller stops
		}
		return boolValue(dataflow.Unknown, counted)
	}
	return boolValue(dataflow.Unknown, 0)
}

// rangeKey returns the index of a range: a counter, or else any one index,
// which is the same for a retry around the loop.
func (x *step) rangeKey(op *ir.Op) value {
	v := x.unknown(cellName{kind: namedCell, steps: anyElement}, x.info(op.Type()))
	if here := x.here(); here != nil && here == x.retry && v.Kind == thing {
		v.stepped, v.Marks = x.epoch, raised
	}
	return v
}

// signal returns what a channel gives, or whether it is ready.
func (x *step) signal(channel value, typ typeInfo) value {
	v := x.fresh(0, typ)
	if channel.Kind != null && !channel.is(endless) {
		v.Marks, v.until = v.Marks|volatile, channel.until
	}
	return v
}

func (x *step) receive(r *ir.Receive) {
	channel := x.eval(r.Chan)
	v, ok := x.signal(channel, x.info(r.Value.Type)), x.signal(channel, typeInfo{Class: boolClass})
	if kube.IsTimerChannel(r.Chan.Type()) {
		ok = boolValue(dataflow.True, 0) // nobody closes a ticker's channel
	}
	if sent := x.field(channel.Cell, anyElement); channel.Kind == thing && sent.Kind != 0 {
		v = sent
	}
	x.bind(r.Value, v)
	x.bind(r.OK, ok)
}

// isStop reports whether a value of this type may be what ends a retry: a context, a channel or a timeout.
func isStop(c class, t types.Type) bool {
	_, channel := t.Underlying().(*types.Chan)
	return c == contextClass || channel || kube.IsDuration(t)
}
