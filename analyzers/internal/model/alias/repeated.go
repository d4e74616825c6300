package alias

import (
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A question is an expression that a function tests. Its first variable tells two of the same name apart.
type question struct {
	first *ir.Var
	text  string
}

// An answer is what a test says about a question if it holds.
type answer struct {
	question
	fact
}

// repeatedTests returns the tests of f whose question another one asks too.
// Nothing need be known of their meaning to see that they agree:
//
//	if len(stale) > 0 { pod = pod.DeepCopy() }
//	for _, key := range stale { delete(pod.Labels, key) }
func repeatedTests(f *ir.Func) map[ir.Value]answer {
	if !rebinds(f) {
		return nil
	}
	answers, askers := map[ir.Value]answer{}, map[question]int{}
	for instr := range f.Instrs() {
		branch, ok := instr.(*ir.Branch)
		if !ok {
			continue
		}
		for _, holds := range []bool{true, false} {
			for test := range ir.Implied(branch.Cond, holds) {
				if _, seen := answers[test]; !seen {
					answers[test] = answerOf(f, test)
					askers[answers[test].question]++
				}
			}
		}
	}
	for test, a := range answers {
		if a.text == "" || askers[a.question] < 2 {
			delete(answers, test)
		}
	}
	return answers
}

// rebinds reports whether f gives a variable a second object. Only then can a test choose between two.
func rebinds(f *ir.Func) bool {
	for instr := range f.Instrs() {
		if assign, ok := instr.(*ir.Assign); ok {
			if use, ok := assign.To.(*ir.Local); ok && use.Var.Def() == nil && !gotype.Is(use.Type(), ^types.BasicInfo(0)) && !kube.IsError(use.Type()) {
				return true
			}
		}
	}
	return false
}

// answerOf returns the zero answer for a flag or an error, which has facts of its own.
func answerOf(f *ir.Func, test ir.Value) answer {
	op, ok := test.(*ir.Op)
	switch {
	case !ok:
		if _, call := test.Syntax().(*ast.CallExpr); call {
			return answer{ask("", test), fact{Test: isTrue, Holds: true}}
		}
	case op.Kind == ir.More:
		return answer{ask("len", op.Args[0]), fact{isEqual, "0", false}}
	case op.Kind != ir.Equal && op.Kind != ir.Less, kube.IsError(op.Args[0].Type()):
	default:
		if x, empty := lengthTest(f, op); x != nil {
			return answer{ask("len", x), fact{isEqual, "0", empty}}
		}
		if c := f.Constant(op.Args[1]); c != nil && op.Kind == ir.Equal {
			return answer{ask("", op.Args[0]), fact{isEqual, c.ExactString(), true}}
		}
		if op.Kind == ir.Equal {
			return answer{ask("==", op.Args...), fact{Test: isTrue, Holds: true}}
		}
		return answer{ask("<", op.Args...), fact{Test: isTrue, Holds: true}}
	}
	return answer{}
}

func ask(operator string, operands ...ir.Value) question {
	q := question{text: operator}
	for _, v := range operands {
		if v.Syntax() == nil {
			return question{}
		}
		q.text += " " + types.ExprString(v.Syntax())
		if root, _ := ir.PathOf(v); q.first == nil {
			if use, ok := root.(*ir.Local); ok && use.Var.Obj != nil {
				q.first = use.Var
			}
		}
	}
	return q
}

// answer notes the outcome of a test that is repeated. The end of a loop says nothing of its length.
func (r *run) answer(test ir.Value, holds bool) {
	a, repeated := r.repeated[test]
	if op, ok := test.(*ir.Op); !repeated || ok && op.Kind == ir.More && !holds {
		return
	}
	a.Holds = a.Holds == holds
	r.facts = r.facts.Set(r.root(a.question, root{}).id, a.fact)
}
