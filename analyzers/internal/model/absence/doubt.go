package absence

import (
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// isAlternative reports whether a field is one of a union: a pointer to a struct
// among nothing but such, or beside a Type. The program most often knows which is set.
func isAlternative(owner types.Type, field *types.Var) bool {
	isStruct := func(f *types.Var) bool { return useOf(f.Type()) == Deref && gotype.IsStruct(gotype.Deref(f.Type())) }
	structs, fields := 0, gotype.Core(owner).(*types.Struct)
	for f := range fields.Fields() {
		if isStruct(f) {
			structs++
		} else if kube.Discriminates(f.Name()) && isStruct(field) {
			return true
		}
	}
	return structs > 1 && structs == fields.NumFields()
}

// isOwnDoing reports whether the program has most likely set p in an earlier
// reconcile. It gives its custom resources their owners, and calls a helper for
// an object that has reached some stage, and so has the status of that.
// An object that it has picked and reads again has the labels that it was picked by.
func (s state) isOwnDoing(p *place, need Need) bool {
	if need.Use == Store && need.InHelper && s.below(p, reread) {
		return true
	}
	inStatus := false
	for outer := p; outer != nil; outer = outer.parent {
		inStatus = inStatus || outer.step.Name() == kube.StatusField
	}
	return s.below(p, custom) && (p.step == controller || p.step == owners || inStatus && need.InHelper)
}

// upheld has, by the name of a gap, the functions of a package that set the
// field or validate it. Objects that such a package uses most often have it.
type upheld map[string][]*callgraph.Func

func findUpheld(pkg *ir.Package) upheld {
	u := upheld{}
	for _, f := range pkg.Funcs {
		if skip(f) || strings.Contains(f.Name, "DeepCopy") {
			continue
		}
		for instr := range pkg.Lower(f).Instrs() {
			u.note(f.Outermost(), instr)
		}
	}
	return u
}

func (u upheld) note(f *callgraph.Func, instr ir.Instr) {
	add := func(owner types.Type, field *types.Var) {
		if !isOptionalMetadata(field.Name()) && field.Name() != kube.ItemsField {
			u[nameIn(owner, field)] = append(u[nameIn(owner, field)], f)
		}
	}
	var subject ir.Value
	if assign, ok := instr.(*ir.Assign); ok && !ir.IsNil(assign.From) {
		subject = assign.To
	} else if branch, ok := instr.(*ir.Branch); ok && strings.Contains(strings.ToLower(f.Name), "validate") {
		subject = ir.NilTest(branch.Cond)
	}
	if v, ok := subject.(*ir.Field); ok {
		add(v.X.Type(), v.Field)
	}
	for v := range ir.Values(instr) {
		if literal, ok := v.(*ir.Composite); ok {
			for _, e := range literal.Entries {
				if e.Field != nil {
					add(literal.Type(), e.Field)
				}
			}
		}
	}
}

// beside reports whether another function than f upholds the gap. What f does is known.
func (u upheld) beside(f *callgraph.Func, gap Gap) bool {
	return slices.ContainsFunc(u[gap.Name], func(other *callgraph.Func) bool { return other != f.Outermost() })
}
