package guard_test

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/guard"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/programtest"
)

func TestGuardsOfPanic(t *testing.T) {
	for body, want := range map[string]string{
		`panic(0)`:                                     "",
		`if a { panic(0) }`:                            "a=true",
		`if a { return }; panic(0)`:                    "a=false",
		`if a { println() }; panic(0)`:                 "",
		`if a { if b { println() }; panic(0) }`:        "a=true",
		`if a && b { panic(0) }`:                       "b=true in a=true",
		`if a || b { panic(0) }`:                       "a=true or b=true",
		`for range list { if a { return } }; panic(0)`: "a=false",
		`for range list { println() }; panic(0)`:       "list=false",
	} {
		_, pkg := programtest.Load(t, "func f(a, b bool, list []int) {"+body+"}", nil)
		f := pkg.Lower(pkg.Funcs[0])
		var guards []string
		for instr := range f.Instrs() {
			if call, ok := instr.(*ir.Call); !ok || call.Callee.Name() != "panic" {
				continue
			}
			for g := range guard.Of(f)[instr.Block().Index].Outwards() {
				var edges []string
				for _, e := range g.Edges {
					edges = append(edges, fmt.Sprintf("%s=%t", types.ExprString(e.Branch.Syntax().(ast.Expr)), e.Holds))
				}
				guards = append(guards, strings.Join(edges, " or "))
			}
		}
		assert.Equal(t, want, strings.Join(guards, " in "), body)
	}
}
