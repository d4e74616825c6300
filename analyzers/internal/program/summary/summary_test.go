package summary_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/programtest"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
)

// reaches lists the functions without a body that a function may call.
var reaches = summary.Model[[]string]{Summarise: func(c *summary.Context[[]string]) []string {
	names := slices.Clone(c.Previous)
	for instr := range c.Func.Instrs() {
		call, ok := instr.(*ir.Call)
		if !ok {
			continue
		}
		for _, target := range call.List {
			more, _ := c.Of(target, c.Func.OperandsOf(call, target))
			if names = append(names, more...); target.Func == nil {
				names = append(names, target.Obj.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}}

func TestSummaries(t *testing.T) {
	pass, pkg := programtest.Load(t, `
func a()
func b()
func pick(first bool) { if first { a() } else { b() } }
func relay(first bool) { func() { pick(!first) }() }
func named(mode string) { switch mode { case "a": a(); default: b() } }
type options struct{ first bool }
func configured(o options) { pick(o.first) }
func ping() { a(); pong() }
func pong() { b(); ping() }

func constant() { pick(true) }
func variable(first bool) { pick(first) }
func passedOn() { relay(true) }
func zeroField() { configured(options{}) }
func otherCase() { named("z") }
`, nil)
	all := reaches.Solve(pass, pkg)
	for name, want := range map[string][]string{
		"constant": {"a"}, "variable": {"a", "b"}, "passedOn": {"b"}, "otherCase": {"b"},
		"zeroField": {"b"}, "ping": {"a", "b"}, "pong": {"a", "b"},
	} {
		assert.Equal(t, want, all.Func(programtest.Func(t, pkg, name)), name)
	}
}

func TestSummaryThatNeverSettlesRunsOutOfBudget(t *testing.T) {
	pass, pkg := programtest.Load(t, `func Spin() { Spin() }`, nil)
	solve := func() (err error) {
		defer callgraph.Catch(&err)
		summary.Model[int]{Summarise: func(c *summary.Context[int]) int {
			n, _ := c.Of(callgraph.Target{Func: c.Func.Source}, nil)
			return n + 1
		}}.Solve(pass, pkg)
		return nil
	}
	require.ErrorContains(t, solve(), "p.go:2:1: Spin takes more than")
}
