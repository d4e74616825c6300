package callgraph_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/programtest"
)

func TestTargets(t *testing.T) {
	const prelude = `
func a() {}
func b() {}
type runner interface{ run() }
type x struct{}
func (x) run() {}
type y struct{}
func (y) run() {}
var _, _ runner = x{}, y{}
func wrap(next func()) func() { return func() { next() } }
`
	// Each want describes the last call in f.
	for _, c := range []struct{ name, src, want string }{
		{"variable", `func f() { run := a; run() }`, "a"},
		{"field", `type c struct{ run func() }; var _ = c{run: a}; func f(c c) { c.run() }`, "a"},
		{"slice", `var all = []func(){a, b}; func f() { for _, run := range all { run() } }`, "each a b"},
		{"appended", `func f() { var all []func(); all = append(all, a, b); all[0]() }`, "each a b"},
		{"map", `var all = map[int]func(){1: a}; func init() { all[2] = b }; func f(i int) { all[i]() }`, "each a b"},
		{"constant key", `var all = map[int]func(){1: a, 2: b}; func f() { all[2]() }`, "each b"},
		{"table of middleware", `func f() { run := a; for _, m := range []func(func()) func(){wrap} { run = m(run) }; run() }`, "a wrap(made)"},
		{"rows", `func f() { for _, r := range []struct{ run func() }{{a}, {b}} { r.run() } }`, "each a b"},
		{"channel", `func f() { c := make(chan func()); c <- a; (<-c)() }`, "each a"},
		{"pointer", `func f() { run := a; p := &run; (*p)() }`, "a"},
		{"parameter", `func f(run func()) { run() }; func g() { f(a) }`, "param a"},
		{"variadic parameter", `func f(all ...func()) { all[0]() }; func g() { f(a, b) }`, "param each a b"},
		{"exported parameter", `var _ = f; func f(run func()) { run() }`, "open param"},
		{"middleware", `func f() { run := wrap(a); run() }`, "wrap(made)"},
		{"wrapped in itself", `func f() { run := a; run = wrap(run); run() }`, "wrap(made)"},
		{"stored again in a loop", `func f() { run := a; for range 2 { defer func() { run = b }(); run() } }`, "a b"},
		{"stored again before a goto", `func f() { run := a; top: run(); run = b; goto top }`, "a b"},
		{"chosen by a branch", `func f(c bool) { run := a; if c { run = b }; run() }`, "each a b"},
		{"chosen by a constant", `func f(c bool) { run := a; if c { run = b }; run() }; func g() { f(false) }`, "a b"},
		{"given back", `func same[T any](v T) T { return v }; var _ = same(b); func f() { run := same(a); run() }`, "a"},
		{"table of tables", `var all = map[int][]func(){}; func init() { all[1] = append(all[1], a) }; func f(i int) { all[i][0]() }`, "each a"},
		{"state machine", `type state func() state; func one() state { return two }; func two() state { return nil }; func f() { for s := state(one); s != nil; s = s() {} }`, "each one two"},
		{"yielded", `func all(yield func(func()) bool) { yield(a) }; func f() { for run := range all { run() } }`, "open each a"},
		{"interface", `var _ = f; func f(r runner) { r.run() }`, "x.run y.run"},
		{"interface with a known value", `func f() { var r runner = y{}; r.run() }`, "y.run"},
		{"embedded interface", `type w struct{ runner }; func f() { w{y{}}.run() }`, "y.run"},
		{"table of interfaces", `func f() { for _, r := range []runner{x{}, y{}} { r.run() } }`, "each x.run y.run"},
		{"func in an interface", `func f(c bool) { var v any = a; if c { v = wrap }; v.(func())() }`, "a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, pkg := programtest.Load(t, prelude+c.src, nil)
			calls := programtest.Func(t, pkg, "f").Calls
			call := calls[len(calls)-1]
			var words []string
			for i, is := range []bool{!call.Complete, call.Param != nil, call.Each} {
				if is {
					words = append(words, []string{"open", "param", "each"}[i])
				}
			}
			for _, target := range call.List {
				if words = append(words, target.Func.Name); target.Maker != nil {
					words[len(words)-1] += "(made)"
				}
			}
			assert.Equal(t, c.want, strings.Join(words, " "))
		})
	}
}
