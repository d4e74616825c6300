package retry

import (
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// A judgement says what is wrong with the object that an attempt sends. The
// zero value finds nothing.
type judgement struct {
	kind  Kind
	cause ast.Node
	// source is where the object's old content came from.
	source cell
	// condition is what must hold of the source, if only the caller can know.
	condition condition
}

// A condition is what makes a function's risk a bug in its caller.
type condition uint8

const (
	wasFetched condition = iota + 1 // the object was read, and not built
	wasChanged                      // the object has changes
	neverEnds                       // the context, channel or timeout
)

// A consensus is what all paths to a second attempt agree on.
type consensus struct {
	judgement
	seen bool
}

func (v *consensus) add(j judgement) {
	if !v.seen {
		*v = consensus{j, true}
	} else if v.kind != j.kind {
		v.kind = 0
	}
}

// judgeResend says what is wrong with the object that a second attempt sends.
func (x *step) judgeResend(w *write, refused, sent object) judgement {
	switch {
	case x.has(mayReread):
		return judgement{}
	case x.has(tookLock) && x.isField(sent.Source): // another goroutine may keep it up to date
		return judgement{}
	case sent.Origin == emptied:
		return judgement{kind: Emptied}
	case sent.Version == noVersion:
		if x.dropped != nil && sent.Origin == built {
			return judgement{kind: NoVersion, cause: x.dropped}
		}
		return x.judgeLoss(w, refused, sent)
	case sent.Version != refused.Version && (sent.Key != refused.Key || x.bornAt(sent.Version) >= x.since):
		return x.judgeLoss(w, refused, sent)
	case sent.Swap == rawVersion:
		return judgement{kind: OldLock}
	case sent.Swap == baseVersion:
		return judgement{kind: OldBase}
	}
	j := judgement{kind: Stale, cause: sent.swappedAt, source: sent.Version}
	// Eventually waits for many things, so it is no sign that a parameter has a resourceVersion.
	if x.retry.helper.Kind == kube.UntilMatch && sent.Origin == given && x.isOuter(sent.Version) {
		j.condition = wasFetched
	}
	return j
}

// judgeSecond says what is wrong with a single write that answers another's conflict.
func (x *step) judgeSecond(w *write, refused, sent object) judgement {
	switch {
	case sent.Version == noVersion || sent.Version != refused.Version || sent.Swap != 0:
		return x.judgeLoss(w, refused, sent)
	case x.has(mayReread) || x.isTest(x.frame.fn.Source): // a test provokes conflicts on purpose
		return judgement{}
	}
	return judgement{kind: Stale, source: sent.Version}
}

// judgeLoss says how an attempt that will succeed loses a write.
func (x *step) judgeLoss(w *write, refused, sent object) judgement {
	switch {
	case sent.Swap == clearedVersion && sent.readAt < x.since && refused.Version != noVersion:
		return judgement{kind: ClearedVersion, cause: sent.swappedAt, source: sent.Source}
	case x.has(mayReread) || x.bornAt(sent.Version) < x.since:
	case sent.readAt < x.since:
		return x.judgeOldContent(refused, sent)
	case sent.staleField.at != nil && x.isTest(w.frame.fn.Source):
		// A test sets the fields of its own objects, and has no rival for them.
	case sent.staleField.at != nil && x.has(unchanged):
	case sent.staleField.at != nil:
		return judgement{StaleField, sent.staleField.at, sent.staleField.source, sent.staleField.condition}
	case sent.read != nil && !sent.Escaped && !x.has(mayChange):
		return x.judgeChanges(refused, sent)
	}
	return judgement{}
}

// judgeOldContent judges an old object that has been given a fresh resourceVersion.
// What a caller gives may be desired state, unless the code treats it as a read.
func (x *step) judgeOldContent(refused, sent object) judgement {
	j := judgement{kind: CopiedVersion, cause: sent.swappedAt, source: sent.Source}
	switch {
	case sent.Swap == 0 || sent.Origin == built || sent.Origin == emptied:
		return judgement{}
	case sent.Origin == fetched, sent.Key == refused.Key && refused.Swap == 0, x.isEditedInPlace(sent):
		return j
	case x.isOuter(sent.Source) && !x.isTest(x.frame.fn.Source):
		j.condition = wasFetched
		return j
	}
	return judgement{}
}

// isEditedInPlace reports whether o has a change that code makes only to an
// object that it has read, and not to desired state.
func (x *step) isEditedInPlace(o object) bool {
	for id, c := range o.changes.All() {
		path := x.paths.Key(id)
		if first, rest := path.Cut(); c.value.Kind != part && (path == ".Finalizers" || path == ".Data" || first == ".Spec" && rest != "") {
			return true
		}
	}
	return false
}

// judgeChanges judges a fresh object by the changes that were made to its earlier copies.
func (x *step) judgeChanges(refused, sent object) judgement {
	if sent.changes.IsEmpty() {
		if at := x.unsent(sent); at != nil {
			return judgement{kind: NotReapplied, cause: at}
		}
		if x.isOuter(sent.Key) && x.cells[sent.Key].typ.Class == objectClass {
			return judgement{kind: NotReapplied, source: sent.Key, condition: wasChanged}
		}
		return judgement{}
	}
	for _, earlier := range []dataflow.Map[change]{refused.changes, sent.overwritten} {
		for id, c := range earlier.All() {
			if refused.Key == sent.Key && x.isLeftOut(x.paths.Key(id), sent) {
				return judgement{kind: NotReapplied, cause: c.at}
			}
		}
	}
	return judgement{}
}

// isLeftOut reports whether o lacks a change at path, although it has others
// that the same kind of write stores: in its status, or outside it.
func (x *step) isLeftOut(path access.Steps, o object) bool {
	var reapplied []access.Steps
	for id := range o.changes.All() {
		x.budget.Spend(1)
		reapplied = append(reapplied, x.paths.Key(id))
	}
	return !slices.ContainsFunc(reapplied, func(p access.Steps) bool { return p.Within(path) || path.Within(p) || p.Within(content) }) &&
		slices.ContainsFunc(reapplied, func(p access.Steps) bool { return p.Within(status) == path.Within(status) })
}
