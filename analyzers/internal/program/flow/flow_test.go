package flow_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/dataflow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// body type-checks the statements as the body of a function.
func body(t *testing.T, statements string) (*types.Info, *ast.BlockStmt) {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", `package p
		type meta struct{ Labels map[string]string }
		type pod struct{ meta }
		func at(any)
		func f(a, b bool, n int, x any, p *pod, ch chan int) {`+statements+`}`, 0)
	require.NoError(t, err)
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
		Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	_, err = new(types.Config).Check("p", fset, []*ast.File{file}, info)
	require.NoError(t, err)
	return info, file.Decls[len(file.Decls)-1].(*ast.FuncDecl).Body
}

// testsBefore returns, for each call at(x), the tests on the only path to it, or "?".
func testsBefore(t *testing.T, statements string) map[string]string {
	t.Helper()
	info, block := body(t, statements)
	seen := map[string]string{}
	flow.Problem[string]{
		Node: func(s string, _ ast.Node) string { return s },
		Edge: func(s string, e flow.Edge) (string, bool) {
			if e.Cond == nil || s == "?" {
				return s, true
			}
			return s + map[bool]string{true: "+", false: "-"}[e.Holds] + types.ExprString(e.Cond), true
		},
		Join: func(old, next string) (string, bool) {
			if old == next {
				return old, false
			}
			return "?", old != "?"
		},
	}.Solve(flow.New(info, block, func(*ast.CallExpr) bool { return true }), func(s string, n ast.Node) {
		if stmt, ok := n.(*ast.ExprStmt); ok {
			if call, ok := stmt.X.(*ast.CallExpr); ok {
				seen[types.ExprString(call.Args[0])] = s
			}
		}
	})
	return seen
}

func TestEdgesSayWhatWasTested(t *testing.T) {
	for statements, want := range map[string]map[string]string{
		`if a && !b { at(1) } else { at(2) }`:                         {"1": "+a-b", "2": "?"},
		`if !(a || b) { at(1) }`:                                      {"1": "-a-b"},
		`if false && a { at(1) } else { at(2) }`:                      {"2": ""},
		`switch n { default: at(0); case 1: at(1); case 2: at(2) }`:   {"0": "-1-2", "1": "+1", "2": "-1+2"},
		`switch { case a && b: at(1) }`:                               {"1": "+a+b"},
		`switch x.(type) { case int: at(1); case nil: at(2) }`:        {"1": "+int", "2": "-int+nil"},
		`for a { at(1) }; at(2)`:                                      {"1": "?", "2": "?"},
		`select { case <-ch: at(1); default: return }; at(2); return`: {"1": "", "2": ""},
	} {
		assert.Equal(t, want, testsBefore(t, statements), statements)
	}
}

func TestPathOf(t *testing.T) {
	for expr, want := range map[string]string{
		`p.Labels["a"]`:       "p.meta.Labels[]",
		`&(*p).meta`:          "p.meta",
		`x.(*pod).Labels`:     "x.meta.Labels",
		`any(p)`:              "p",
		`len(p.Labels)`:       "",
		`new(pod).Labels[""]`: "",
	} {
		info, block := body(t, "at("+expr+")")
		got := ""
		if path, ok := access.Of(info, block.List[0].(*ast.ExprStmt).X.(*ast.CallExpr).Args[0]); ok {
			got = path.String()
		}
		assert.Equal(t, want, got, expr)
	}
}

func TestTruthAgreesWithBooleans(t *testing.T) {
	all := []flow.Truth{flow.True, flow.False, flow.Unknown}
	for _, x := range all {
		for _, y := range all {
			var and, or flow.Truth
			for _, a := range []bool{true, false} {
				for _, b := range []bool{true, false} {
					if x.May(a) && y.May(b) {
						and, or = and|flow.TruthOf(a && b), or|flow.TruthOf(a || b)
					}
				}
			}
			assert.Equal(t, and, x.And(y))
			assert.Equal(t, or, x.Or(y))
		}
	}
}

func TestMapAgreesWithBuiltinMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(m dataflow.Map[int], want map[int]int) (dataflow.Map[int], map[int]int) {
		want = maps.Clone(want)
		for range 200 {
			key, v := random.IntN(600), 1+random.IntN(9)
			m, want[key] = m.Set(key, v), v
		}
		return m, want
	}
	base, wantBase := fill(dataflow.Map[int]{}, map[int]int{})
	left, want := fill(base, wantBase)
	right, wantRight := fill(base, wantBase)
	assert.Equal(t, wantBase, maps.Collect(base.All()), "Set changed the map it started from")

	larger := func(_, a, b int) int { return max(a, b) }
	for key, v := range wantRight {
		want[key] = max(want[key], v)
	}
	joined, changed := left.Join(right, larger)
	assert.True(t, changed)
	assert.Equal(t, want, maps.Collect(joined.All()))
	_, changed = joined.Join(right, larger)
	assert.False(t, changed)
}
