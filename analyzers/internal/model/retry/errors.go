package retry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/sketch"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// failure returns the result of a library function that tests or makes an error.
func (r *run) failure(f *frame, s *state, n *sketch.Node, args []value) value {
	role := kube.ErrorRole(n.Var)
	switch {
	case role == kube.MakesConflict:
		return errorValue(conflict)
	case len(args) == 0:
		return errorValue(noError)
	case role == kube.TestsConflict:
		r.checkTest(f, s, n, args[0])
		return isConflict(s, args[0])
	case role == kube.TestsOther:
		s.look(args[0])
		if args[0].asError()&(setback|unrelated) == 0 {
			return truthValue(flow.False, 0)
		}
		return truthValue(flow.Unknown, args[0].marks)
	case role == kube.GivesReason:
		return r.status(f, s, n, args[0], "Reason")
	case role == kube.HasStatus:
		return hasStatus(args[0])
	case role == kube.PassesOn:
		return passOn(args)
	}
	i := slices.IndexFunc(args, func(v value) bool { return v.failed() || v.is(quoted) })
	switch {
	case i < 0 && role == kube.Aggregates:
		return errorValue(args[0].asError())
	case i < 0:
		return errorValue(unrelated)
	case role == kube.FormatsError:
		return format(n, args, i)
	}
	return flatten(n, args[i])
}

// checkTest notes a test for a conflict that cannot be true, although the
// write has just had one.
func (r *run) checkTest(f *frame, s *state, n *sketch.Node, err value) {
	if s.outcome != conflict || s.last != nil || s.over || s.has(tested|unclear) {
		return
	}
	switch {
	case err.kind == failure && err.errs&(conflict|flattened) == flattened:
		s.scenario.note(Flattened, err.cause)
	case err.isNil() == flow.True && s.via != nil && f.fn.Decl == r.root.Decl:
		s.scenario.note(WrongError, n)
	}
}

// checkPredicate is checkTest for a call of the user's own test.
func (r *run) checkPredicate(f *frame, s *state, n *sketch.Node, callees, operands []value) {
	if len(callees) == 1 && callees[0].fn != nil && callees[0].fn.Traits&sketch.TestsConflict != 0 &&
		len(operands) == 2 && n.Args[1].Sort == sketch.Error && len(n.Results) == 1 && n.Results[0].Sort == sketch.Truth {
		r.checkTest(f, s, n, operands[1])
	}
}

func isConflict(s *state, err value) value {
	s.look(err)
	switch {
	case err.is(murky), err.kind == thing && s.outcome == conflict: // an error type of the user's may unwrap
		return truthValue(flow.Unknown, murky)
	case err.kind != failure || err.errs&conflict == 0:
		return truthValue(flow.False, 0)
	}
	s.flags |= tested
	if err.errs == conflict {
		return truthValue(flow.True, 0)
	}
	return truthValue(flow.Unknown, 0)
}

func hasStatus(err value) value {
	switch {
	case err.kind == failure && err.errs == conflict && !err.is(murky):
		return truthValue(flow.True, 0)
	case err.asError()&(conflict|setback|unrelated) == 0:
		return truthValue(flow.False, 0)
	}
	return truthValue(flow.Unknown, err.marks)
}

// status returns a field of an error, or of its status.
func (r *run) status(f *frame, s *state, n *sketch.Node, err value, field string) value {
	s.look(err)
	ofConflict, known := conflictStatus[field]
	switch {
	case field == "ErrStatus":
		return err
	case !known:
		return r.compute(f, s, n, []value{err}, murky)
	case err.kind == failure && err.errs == conflict && !err.is(murky):
		return value{kind: text, path: ofConflict, marks: quoted}
	case err.asError()&(conflict|setback|unrelated) == 0:
		return value{kind: text}
	}
	return r.compute(f, s, n, []value{err}, err.marks)
}

var conflictStatus = map[string]string{"Reason": kube.ConflictReason, "Code": kube.ConflictCode}

func mentions(s *state, message value) value {
	if message.is(quoted) {
		s.flags |= tested
	}
	return truthValue(flow.TruthOf(message.is(quoted)), 0)
}

func equal(s *state, x, y value, all marks) value {
	s.look(x, y)
	if x.kind == none {
		x, y = y, x
	}
	switch {
	case y.kind == none:
		return truthValue(x.isNil(), all&^quoted)
	case x.kind == thing && x.is(raised) && all&counted != 0 && y.is(endless): // attempt == 0
		return truthValue(flow.False, 0)
	case x.kind == text && y.kind == text:
		if all&quoted != 0 && x.path == y.path {
			s.flags |= tested
		}
		return truthValue(flow.TruthOf(x.path == y.path), 0)
	case x.kind == truth && y.kind == truth && x.truth != flow.Unknown && y.truth != flow.Unknown:
		return truthValue(flow.TruthOf(x.truth == y.truth), 0)
	case x.kind == failure && y.kind == failure && x.errs&y.errs == 0 && (x.errs|y.errs)&setback == 0:
		return truthValue(flow.False, 0)
	case all&quoted != 0:
		all |= murky
	}
	return truthValue(flow.Unknown, all)
}

func passOn(args []value) value {
	out := errorValue(noError)
	for _, v := range args {
		switch {
		case v.failed():
			v.marks |= wrapped
			return v
		case v.kind == failure:
			out = v
		}
	}
	return out
}

func flatten(n *sketch.Node, err value) value {
	if err.kind == failure && err.errs&(conflict|flattened) == 0 {
		return errorValue(setback)
	}
	out := errorValue(flattened)
	out.marks = err.marks & murky
	out.cause = n
	if err.errs&conflict == 0 {
		out.cause = cmp.Or(err.cause, n)
	}
	return out
}

// format returns the result of Errorf, of whose arguments i is the first to
// hold the write's error or its text.
func format(n *sketch.Node, args []value, i int) value {
	if args[0].kind != text && !args[0].is(quoted) {
		return value{kind: failure, errs: conflict | unrelated, marks: murky}
	}
	verbs := verbsOf(args[0].path)
	for j, err := range args {
		at := j - 1
		if n.Is(sketch.Spread) {
			at += int(err.index)
		}
		if j > 0 && err.failed() && (at < len(verbs) && verbs[at] == 'w' || strings.Contains(args[0].path, "]w")) {
			err.errs &^= noError
			err.marks |= wrapped
			return err
		}
	}
	return flatten(n, args[i])
}

// verbsOf returns the verb that formats each operand.
func verbsOf(format string) []rune {
	var verbs []rune
	inVerb := false
	for _, c := range format {
		switch {
		case c == '%':
			inVerb = !inVerb
		case inVerb && !strings.ContainsRune("+-# .0123456789[]", c):
			verbs = append(verbs, c)
			inVerb = c == '*'
		}
	}
	return verbs
}
