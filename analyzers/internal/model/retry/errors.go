package retry

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
)

// errorResult returns the result of a library function that tests or makes an error.
func (x *step) errorResult(known *kube.Entry, args []value) value {
	switch role := known.Errors; {
	case role == kube.MakesConflict:
		return errorValue(conflict)
	case len(args) == 0:
		return errorValue(noError)
	case role == kube.TestsConflict:
		x.checkTest(args[0])
		return x.isConflict(args[0])
	case role == kube.TestsOther && len(args) > 1:
		return x.isOwnError(args[0])
	case role == kube.TestsOther:
		return x.isOther(args[0])
	case role == kube.GivesReason:
		return x.status(args[0], "Reason", typeInfo{})
	case role == kube.GivesStatus:
		return args[0]
	case role == kube.HasStatus:
		return hasStatus(args[0])
	case role == kube.Unwraps:
		return args[0].join(errorValue(noError))
	case role == kube.PassesOn:
		return passOn(args, known.Policy)
	}
	i := slices.IndexFunc(args, func(v value) bool { return v.failed() || v.is(quoted) })
	switch {
	case i < 0 && known.Errors == kube.Aggregates:
		return errorValue(args[0].asError())
	case i < 0:
		return errorValue(unrelated)
	case known.Errors == kube.FormatsError:
		return x.format(args, i)
	case known.Errors == kube.Aggregates:
		return flatten(x.syntax(), args[i]).with(tagged)
	}
	return flatten(x.syntax(), args[i])
}

// checkTest notes a test for a conflict that cannot be true, although the
// write has just had one.
func (x *step) checkTest(err value) {
	if x.outcome != conflict || x.retry != nil || x.stage != reacting || x.has(tested|unclear) {
		return
	}
	switch {
	case err.Kind == failure && err.Errs&(conflict|flattened) == flattened:
		x.noteBreak(Flattened, err.cause)
	case err.isNil() == dataflow.True && x.own != nil && x.frame.leadsTo(x.own.frame) && x.frame.inRoot:
		x.noteBreak(WrongError, x.syntax())
	}
}

func (s *state) isConflict(err value) value {
	s.look(err)
	switch {
	case err.is(obscure), err.Kind == thing && s.outcome == conflict: // an error type of the user's may unwrap
		return boolValue(dataflow.Unknown, obscure)
	case err.Kind != failure || err.Errs&conflict == 0:
		return boolValue(dataflow.False, 0)
	}
	if s.flags |= tested; err.Errs == conflict {
		return boolValue(dataflow.True, 0)
	}
	return boolValue(dataflow.Unknown, 0)
}

// isOther returns the result of a test for some error that is no conflict.
func (s *state) isOther(err value) value {
	s.look(err)
	if err.asError()&(otherError|unrelated) == 0 {
		return boolValue(dataflow.False, 0)
	}
	return boolValue(dataflow.Unknown, err.Marks)
}

// isOwnError returns the result of errors.Is or errors.As, for something that is no API status.
func (s *state) isOwnError(err value) value {
	s.flags |= askedType
	if v := s.isOther(err); !err.is(tagged) {
		return v
	}
	return boolValue(dataflow.Unknown, obscure)
}

func hasStatus(err value) value {
	switch {
	case err.Kind == failure && err.Errs == conflict && !err.is(obscure):
		return boolValue(dataflow.True, 0)
	case err.asError()&(conflict|otherError|unrelated) == 0:
		return boolValue(dataflow.False, 0)
	}
	return boolValue(dataflow.Unknown, err.Marks)
}

// status returns a field of an error, or of its status.
func (x *step) status(err value, field string, typ typeInfo) value {
	x.look(err)
	ofConflict, known := map[string]access.Steps{"Reason": kube.ConflictReason, "Code": kube.ConflictCode}[field]
	name := cellName{frame: x.frame, instr: x.instr, steps: access.Field(field), born: x.epoch}
	switch {
	case field == "ErrStatus":
		return err
	case !known:
		return x.compute(name, typ, []value{err}, obscure)
	case err.Errs == conflict && !err.is(obscure):
		return value{Kind: constant, Path: ofConflict, Marks: quoted}
	case err.asError()&(conflict|otherError|unrelated) == 0:
		return value{Kind: constant}
	}
	return x.compute(name, typ, []value{err}, err.Marks)
}

// mentions returns whether a message holds part of a conflict's text.
func (s *state) mentions(message value) value {
	if message.is(quoted) {
		s.flags |= tested
	}
	return boolValue(dataflow.TruthOf(message.is(quoted)), 0)
}

func (x *step) equal(a, b value) value {
	x.look(a, b)
	if a.Kind == null {
		a, b = b, a
	}
	v := x.decision(dataflow.Unknown, []value{a, b})
	switch {
	case b.Kind == null:
		v.Truth, v.Marks = a.isNil(), v.Marks&^quoted
	case a.Kind == thing && a.is(raised) && v.is(counted) && b.is(endless): // attempt == 0
		return boolValue(dataflow.False, 0)
	case a.Kind == constant && b.Kind == constant:
		if v.is(quoted) && a.Path == b.Path {
			x.flags |= tested
		}
		return boolValue(dataflow.TruthOf(a.Path == b.Path), 0)
	case a.isTrue() != dataflow.Unknown && b.isTrue() != dataflow.Unknown:
		return boolValue(dataflow.TruthOf(a.Truth == b.Truth), 0)
	case a.Kind == failure && b.Kind == failure && a.Errs&b.Errs == 0 && (a.Errs|b.Errs)&otherError == 0:
		return boolValue(dataflow.False, 0)
	case v.is(quoted):
		v.Marks |= obscure
	}
	return v
}

func passOn(args []value, policy kube.Policy) value {
	out := errorValue(noError)
	if i := slices.IndexFunc(args, value.failed); i >= 0 {
		out = args[i]
		if out.Marks |= wrapped; slices.ContainsFunc(args, func(v value) bool { return v.Kind == failure && v.Errs == unrelated }) {
			out.Marks |= tagged
		}
	} else if i := slices.IndexFunc(args, func(v value) bool { return v.Kind == failure && v.Errs != noError }); i >= 0 {
		out = args[i]
	}
	switch policy {
	case kube.MarksPermanent:
		out.Marks |= permanent
	case kube.MarksRetryable:
		out.Marks |= retryable
	}
	return out
}

// flatten returns an error that keeps only the text of err.
func flatten(at ast.Node, err value) value {
	if err.Kind == failure && err.Errs&(conflict|flattened) == 0 {
		return errorValue(otherError)
	}
	out := value{Kind: failure, Errs: flattened, Marks: err.Marks & obscure, cause: at}
	if err.Errs&conflict == 0 {
		out.cause = cmp.Or(err.cause, at)
	}
	return out
}

// format returns the result of Errorf, of whose arguments i is the first to
// hold the write's error or its text.
func (x *step) format(args []value, i int) value {
	if args[0].Kind != constant && !args[0].is(quoted) {
		return value{Kind: failure, Errs: conflict | unrelated, Marks: obscure}
	}
	text := string(args[0].Path)
	verbs := verbsOf(text)
	for j, err := range args[1:] {
		j += int(err.index) // the arguments may have been handed on as one
		if err.failed() && (j < len(verbs) && verbs[j] == 'w' || strings.Contains(text, "]w")) {
			err.Errs, err.Marks, err.index = err.Errs&^noError, err.Marks|wrapped, 0
			if strings.Count(string(verbs), "w") > 1 {
				err.Marks |= tagged
			}
			return err
		}
	}
	out := flatten(x.syntax(), args[i])
	if slices.Contains(verbs, 'w') {
		out.Errs |= otherError // a test may know the error that it wraps instead
	}
	return out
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
