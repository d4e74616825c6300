package ir_test

import (
	"go/constant"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/programtest"
)

const prelude = `
type meta struct{ name string }
func (m *meta) rename(string) {}
type pod struct{ meta }
type group struct{}
func (*group) Go(func() error)
func (*group) Wait() error
func each(pods []*pod, visit func(*pod))
func work() error
func use(...any)
`

var library = programtest.Library{
	"each": {Func: 1, Args: []callgraph.Argument{{Operand: 0, Part: callgraph.Element}}, When: callgraph.Repeatedly},
	"Go":   {Func: 1, When: callgraph.Joined, Error: callgraph.Kept},
}

func TestLower(t *testing.T) {
	for _, c := range []struct{ name, src, want string }{
		{"embedded receiver", `func f(p *pod) { p.rename(p.name) }`, `
			0: (&(*p).meta).rename((*p).meta.name); return;`},
		{"swap", `func f(a, b int) { a, b = b, a }`, `
			0: t3 = a; a = b; b = t3; return;`},
		{"variadic", `func f(a []any) { use(); use(1, 2); use(a...) }`, `
			0: use(nil); use([]any{1, 2}); use(a); return;`},
		{"short circuit", `func f(p *pod) bool { return p != nil && p.name >= "a" }`, `
			0: t2 = not(equal(p, nil)); if t2; →1 →2
			1: t3 = not(less((*p).meta.name, "a")); →2
			2: return and(t2, t3);`},
		{"comma ok", `func f(x any) { p, ok := x.(*pod); use(p, ok) }`, `
			0: p = narrow(x); ok = is(x); use([]any{p, ok}); return;`},
		{"type switch", `func f(x any) { switch p := x.(type) { case *pod: use(p); case nil: } }`, `
			0: if is(x); →1 →2
			1: p = narrow(x); use([]any{p}); →5
			2: if equal(x, nil); →3 →4
			3: p = x; →5
			4: →5
			5: return;`},
		{"fallthrough", `func f(n int) { switch n { case 1: use(1); fallthrough; default: use(2) } }`, `
			0: if equal(n, 1); →1 →2
			1: use([]any{1}); →3
			2: →3
			3: use([]any{2}); →4
			4: return;`},
		{"select", `func f(c chan int) { select { case n := <-c: use(n); default: } }`, `
			0: if ready(c); →1 →2
			1: [t2 t3] = <-c; n = t2; use([]any{n}); →3
			2: →3
			3: return;`},
		{"goto", `func f() { again: if work() != nil { goto again } }`, `
			0: →1
			1: [t1] = work(); if equal(t1, nil); →2 →4
			2: →3
			3: return;
			4: →1`},
		{"defer sees the result", `func f() (err error) { defer use(&err); return work() }`, `
			0: err = nil; t2 = []any{(&err)}; defer; [t3] = work(); err = t3; deferred use(t2); return err;`},
		{"defer that may not have run", `func f(a, b bool) { if a { defer use(1); return }; if b { defer use(2) } }`, `
			0: if a; →1 →2
			1: t3 = []any{1}; defer; deferred use(t3); return;
			2: if b; →3 →4
			3: t4 = []any{2}; defer; →4
			4: if unknown(); →5 →6
			5: deferred use(t4); →6
			6: return;`},
		{"panic ends the block", `func f(a bool) { if a { panic(1); use() } }`, `
			0: if a; →1 →2
			1: panic(1);
			2: return;`},
		{"library callback", `func f(pods []*pod, visit func(*pod)) { each(pods, visit) }`, `
			0: each(pods, visit); →1
			1: if more(pods); →2 →3
			2: visit(pods[]); →1
			3: return;`},
		{"group keeps the error", `func f(g *group) error { g.Go(work); return g.Wait() }`, `
			0: t3 = nil; g.Go(work); [t2] = joined work(); if equal(t2, nil); →2 →1
			1: t3 = t2; →2
			2: [t4] = g.Wait(); t4 = t3; return t4;`},
		{"joined goroutine", `func f(c chan error) { go func() { c <- work() }(); <-c }`, `
			0: joined literal(); [t2 t3] = <-c; return;`},
		{"handshake", `func f(c chan error) { go func() { c <- nil; work() }(); <-c }`, `
			0: go literal(); [t2 t3] = <-c; return;`},
		{"goroutine that is given its channel", `func f(c chan error) { go run(c); <-c }; func run(done chan error) { done <- work() }`, `
			0: joined run(c); [t2 t3] = <-c; return;`},
		{"group behind a channel", `func f(g *group, c chan error) { g.Go(work); go func() { g.Wait(); close(c) }(); <-c }`, `
			0: t4 = nil; g.Go(work); [t3] = joined work(); if equal(t3, nil); →2 →1
			1: t4 = t3; →2
			2: joined literal(); [t5 t6] = <-c; return;`},
		{"handshake with a function", `func f() { c := make(chan error); go run(c); <-c }; func run(up chan error) { close(up); work() }`, `
			0: c = chan error{}; go run(c); [t2 t3] = <-c; return;`},
		{"iterator", `func f() { for p := range all { use(p) } }; func all(yield func(*pod) bool) {}`, `
			0: yielded = nil; all(literal); →1
			1: if more(all); →2 →4
			2: p = yielded[]; use([]any{p}); →3
			3: →1
			4: return;`},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, pkg := programtest.Load(t, prelude+c.src, library)
			got := pkg.Lower(programtest.Func(t, pkg, "f")).String()
			assert.Equal(t, strings.TrimSpace(strings.ReplaceAll(c.want, "\t", "")), strings.TrimSpace(got))
		})
	}
}

func TestGivenOperandThatIsAssigned(t *testing.T) {
	_, pkg := programtest.Load(t, prelude+`func f(kind int) { if kind == 1 { kind = 3 }; if kind == 3 { use() } }`, nil)
	f := pkg.Lower(programtest.Func(t, pkg, "f"))
	for kind, want := range map[int64]bool{1: true, 2: false, 3: true} {
		instrs := slices.Collect(f.Given(map[ir.Setting]constant.Value{{Operand: 0}: constant.MakeInt64(kind)}).Instrs())
		assert.Equal(t, want, slices.ContainsFunc(instrs, func(i ir.Instr) bool { _, calls := i.(*ir.Call); return calls }), kind)
	}
	assert.Len(t, f.Switches(), 1)
}
