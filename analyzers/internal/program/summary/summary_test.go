package summary_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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
		for _, target := range c.Targets(call) {
			more, _ := c.Of(target, c.Func.OperandsOf(call, target))
			if names = append(names, more...); target.Func == nil {
				names = append(names, target.Obj.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}, Key: func(names []string) string { return fmt.Sprint(names) }}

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
type picker interface{ pick(first bool) }
type straight struct{}
type crossed struct{}
func (straight) pick(first bool) { pick(first) }
func (crossed) pick(first bool) { pick(!first) }
var pickers = [2]picker{straight{}, crossed{}}
var chosen picker

func constant() { pick(true) }
func variable(first bool) { pick(first) }
func passedOn() { relay(true) }
func zeroField() { configured(options{}) }
func otherCase() { named("z") }
func alikeButForAConstant() { chosen.pick(true) }
`, nil)
	all := reaches.Solve(pass, pkg)
	for name, want := range map[string][]string{
		"constant": {"a"}, "variable": {"a", "b"}, "passedOn": {"b"}, "otherCase": {"b"},
		"zeroField": {"b"}, "ping": {"a", "b"}, "pong": {"a", "b"}, "alikeButForAConstant": {"a", "b"},
	} {
		assert.Equal(t, want, all.Func(programtest.Func(t, pkg, name)), name)
	}
}

// harming says whether a function may come to call harm, and counts the targets that it is asked about.
func harming(asked *int) summary.Model[bool] {
	return summary.Model[bool]{
		Summarise: func(c *summary.Context[bool]) bool {
			return slices.ContainsFunc(c.Func.Source.Calls, func(call *callgraph.Call) bool {
				return slices.ContainsFunc(c.Distinct(call.List), func(target callgraph.Target) bool {
					*asked++
					harms, _ := c.Of(target, nil)
					return harms || target.Obj.Name() == "harm"
				})
			})
		},
		Key: strconv.FormatBool,
	}
}

func TestTargetsThatAreAlikeCountOnce(t *testing.T) {
	// Each filter calls all the others, and is asked before the one that leads anywhere.
	const filters = 50
	source := `
func harm()
type sink interface{ put() }
type quiet interface{ rest() }
type last struct{}
func (last) put() { harm() }
var _ sink = last{}
func Put(s sink) { s.put() }
func Rest(q quiet) { q.rest() }
`
	for i := range filters {
		source += fmt.Sprintf(`
type filter%[1]d struct{ s sink; q quiet }
func (f filter%[1]d) put() { f.s.put() }
func (f filter%[1]d) rest() { f.q.rest() }
var _, _ = sink(filter%[1]d{}), quiet(filter%[1]d{})
`, i)
	}
	pass, pkg := programtest.Load(t, source, nil)
	asked := 0
	harms := harming(&asked).Solve(pass, pkg)
	for _, f := range pkg.Funcs {
		assert.Equal(t, strings.EqualFold(f.Obj.Name(), "put"), harms.Func(f), f.Name)
	}
	assert.Less(t, asked, 10*filters)
}

func TestTargetThatWasUnderWayChangesItsClass(t *testing.T) {
	pass, pkg := programtest.Load(t, `
func harm()
type sink interface{ put() }
type first struct{}
type second struct{}
func (first) put() { relay(); harm() }
func (second) put() {}
var _, _ sink = first{}, second{}
var target sink
func relay() { target.put() }
`, nil)
	harms := harming(new(int)).New(pass, pkg)
	assert.True(t, harms.Func(programtest.Func(t, pkg, "first.put")))
	assert.True(t, harms.Func(programtest.Func(t, pkg, "relay")))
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
