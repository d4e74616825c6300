package enqueue

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// repeatLead returns the text by which the worker applies j's filters to the
// newest state and defines what the work needs, and how many blocks that opens.
func (w *writer) repeatLead(j *job) (text string, open int) {
	needed := w.mentioned(j.statements()...)
	kept := make([][]bool, len(j.lead))
	for i, st := range slices.Backward(j.lead) {
		for _, test := range st.tests {
			maps.Copy(needed, w.mentioned(test))
		}
		kept[i] = w.keep(st, needed, st.fresh)
	}
	declared := vars{}
	for i, st := range j.lead {
		definition := w.definition(st.definition, kept[i], declared)
		if len(st.tests) == 0 {
			if definition != "" && st.isBranch() {
				w.Refuse() // outside its if, the name might clash
			}
			text += terminated(definition, "\n")
			continue
		}
		tests := make([]string, len(st.tests))
		for i, test := range st.tests {
			tests[i] = w.Text(test)
		}
		head := "if " + terminated(definition, "; ")
		if st.nests {
			text += head + strings.Join(tests, " && ") + " {\n"
			open++
		} else {
			text += head + strings.Join(tests, " || ") + " {\nreturn " + w.guardResult(st) + "\n}\n"
		}
	}
	return text, open
}

func terminated(text, end string) string {
	if text == "" {
		return ""
	}
	return text + end
}

// guardResult passes on the error of a guard that is about nothing else.
func (w *writer) guardResult(st step) string {
	if err := w.failed(st.tests[0]); err != nil && len(st.tests) == 1 {
		return err.Name()
	}
	return "nil"
}

// keep returns which variables of st's definition are needed and allowed, and adds what those need.
func (w *writer) keep(st step, needed vars, allowed []bool) []bool {
	if st.definition == nil {
		return nil
	}
	kept := make([]bool, len(st.definition.Lhs))
	for i, lhs := range st.definition.Lhs {
		kept[i] = needed[w.variable(lhs)] && (allowed == nil || allowed[i])
	}
	for i := range kept {
		if kept[i] {
			maps.Copy(needed, w.mentioned(valueOf(st.definition, i)))
		}
	}
	return kept
}

// definition returns d with only the kept variables, or "" if there are none.
func (w *writer) definition(d *ast.AssignStmt, kept []bool, declared vars) string {
	if !slices.Contains(kept, true) {
		return ""
	}
	var names, values []string
	op := token.ASSIGN
	for i, lhs := range d.Lhs {
		switch v := w.variable(lhs); {
		case kept[i]:
			if !declared[v] {
				op = token.DEFINE
			}
			declared[v], names = true, append(names, v.Name())
		case len(d.Lhs) > len(d.Rhs):
			names = append(names, "_")
		}
		if i < len(d.Rhs) && (kept[i] || len(d.Lhs) > len(d.Rhs)) {
			values = append(values, w.Text(d.Rhs[i]))
		}
	}
	return strings.Join(names, ", ") + " " + op.String() + " " + strings.Join(values, ", ")
}

// pruneLead removes from the handler the definitions that only the work used.
func (w *writer) pruneLead(j *job, needed vars) {
	kept := make([][]bool, len(j.lead))
	for i, st := range slices.Backward(j.lead) {
		switch n := st.cur.Node().(type) {
		case *ast.IfStmt:
			maps.Copy(needed, w.mentioned(n.Cond))
			if !st.nests {
				maps.Copy(needed, w.mentioned(n.Body, n.Else))
			}
		case *ast.AssignStmt:
		default:
			maps.Copy(needed, w.mentioned(n))
		}
		if st.definition != nil && st.definition.Tok != token.DEFINE {
			maps.Copy(needed, w.mentioned(st.definition))
			continue
		}
		kept[i] = w.keep(st, needed, nil)
	}
	declared := vars{}
	for param := range j.fn.Sig.Params().Variables() {
		declared[param] = true
	}
	for i, st := range j.lead {
		if kept[i] == nil {
			continue
		}
		switch text := w.definition(st.definition, kept[i], declared); {
		case text == "" && st.isBranch():
			w.Replace(edit.Range(st.definition.Pos(), st.cur.Node().(*ast.IfStmt).Cond.Pos()), "")
		case text == "":
			w.Delete(st.cur)
		case text != w.Text(st.definition):
			w.Replace(st.definition, text)
		}
	}
}

// enqueued returns the variable that the handler of an add or an update hands to the queue.
func (w *writer) enqueued(j *job) *types.Var {
	for _, st := range j.lead {
		if st.definition == nil {
			continue
		}
		for _, lhs := range st.definition.Lhs {
			if v := w.variable(lhs); v != nil && kube.IsObject(v.Type()) && w.isAlias(lhs, j.object) && w.Lookup(j.first, v.Name()) == v {
				return v
			}
		}
	}
	if w.Lookup(j.first, j.object.Name()) != j.object {
		w.Refuse()
	}
	return j.object
}
