package taint

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// succeeded returns the state after a call has accepted its operands.
func (t *Trace) succeeded(s state, call *callgraph.Call) state {
	if kube.Lookup(call.Callee).IsRequest() {
		return s
	}
	fn := t.library(call)
	if fn != nil && kube.Lookup(fn).Tombstones == kube.Rejected {
		return t.ruleOutArguments(s, call.Expr, Tombstone|Emptied)
	}
	if targets, effects := t.targets(call); fn == nil && len(targets) > 0 {
		for i, target := range targets {
			s = t.passed(s, call.Operands(target), effects[i].Checks)
		}
		return s
	}
	if fn == nil || kube.Lookup(fn).Fails.RejectsText() && kube.Lookup(fn).Data != kube.Decodes {
		for _, arg := range call.Expr.Args {
			if path, ok := t.stringPath(arg); ok {
				s = t.checked(s, path)
			}
		}
	}
	return s
}

// maxCheck bounds the fields of a check, which recursion could add without end.
const maxCheck = 6

func (t *Trace) passed(s state, operands []ast.Expr, checks []check) state {
	for _, c := range checks {
		if int(c.Of) > len(operands) || operands[c.Of-1] == nil {
			continue
		}
		if path, ok := t.pathOf(operands[c.Of-1]); ok {
			path.Fields += c.Fields
			s = t.checked(s, path)
		}
	}
	return s
}

// vouch returns the state in which the string e is known to be well formed.
func (t *Trace) vouch(s state, e ast.Expr) state {
	if path, ok := t.stringPath(e); ok {
		return t.ruleOutPath(s, path, Content)
	}
	return s
}

func (t *Trace) stringPath(e ast.Expr) (access.Path, bool) {
	basic, ok := gotype.Core(t.info.TypeOf(access.Bare(t.info, e))).(*types.Basic)
	if !ok || basic.Info()&types.IsString == 0 {
		return access.Path{}, false
	}
	return t.pathOf(e)
}

// checked is vouch for a test that the function's callers can rely on too.
func (t *Trace) checked(s state, path access.Path) state {
	if i := slices.Index(t.fn.Operands, path.Var); i >= 0 && strings.Count(path.Fields, ".")+strings.Count(path.Fields, "[") <= maxCheck {
		t.checks = append(t.checks, check{Input(i + 1), path.Fields})
	}
	return t.ruleOutPath(s, path, Content)
}
