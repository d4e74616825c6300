package absence

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// optional is the fact that a field of the user's type may be absent from a
// stored object. Importers do not see the markers that say so.
type optional struct{ Doubtful bool }

func (*optional) AFact()         {}
func (*optional) String() string { return "optional" }

var (
	optionalMarker = regexp.MustCompile(`(?m)^\s*\+(optional|kubebuilder:validation:Optional|k8s:optional)\b`)
	filledMarker   = regexp.MustCompile(`(?m)^\s*\+((kubebuilder:|k8s:)?(default|required)|kubebuilder:validation:Required|.*[mM]in(Items|Properties):?=[1-9])`)
	// A marker that speaks of other fields than the one below it.
	ruleMarker = regexp.MustCompile(`\+kubebuilder:(validation:(XValidation|\w+OneOf)|default:?=\{).*`)
	word       = regexp.MustCompile(`\w+`)
)

// exportOptional exports a fact for each optional field that the package declares.
func (m *model) exportOptional() {
	ruled := map[string]bool{}
	var structs []*ast.TypeSpec
	for _, file := range m.pass.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				for _, name := range word.FindAllString(ruleMarker.FindString(comment.Text), -1) {
					ruled[strings.ToLower(name)] = true
				}
			}
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok {
				for _, spec := range decl.Specs {
					if spec, ok := spec.(*ast.TypeSpec); ok {
						structs = append(structs, spec)
					}
				}
			}
		}
	}
	for _, spec := range structs {
		if syntax, ok := spec.Type.(*ast.StructType); ok {
			m.exportFields(m.pass.TypesInfo.TypeOf(syntax), syntax.Fields.List, ruled)
		}
	}
}

func (m *model) exportFields(owner types.Type, fields []*ast.Field, ruled map[string]bool) {
	for _, syntax := range fields {
		if syntax.Tag == nil || len(syntax.Names) != 1 {
			continue
		}
		field, doc := m.pass.TypesInfo.Defs[syntax.Names[0]].(*types.Var), syntax.Doc.Text()
		if useOf(field.Type()) != 0 && (kube.MayOmit(owner, field) || optionalMarker.MatchString(doc)) &&
			!filledMarker.MatchString(doc) && !m.defaulted[field] {
			m.pass.ExportObjectFact(field, &optional{Doubtful: ruled[strings.ToLower(field.Name())] || strings.Contains(strings.ToLower(doc), "default")})
		}
	}
}

// defaulted returns the fields that the package's defaulting functions set.
func defaulted(pkg *ir.Package) map[*types.Var]bool {
	fields := map[*types.Var]bool{}
	for _, f := range pkg.Funcs {
		if f.Test || !setsDefaults(f) {
			continue
		}
		for instr := range pkg.Lower(f).Instrs() {
			if assign, ok := instr.(*ir.Assign); ok {
				if to, ok := assign.To.(*ir.Field); ok && to.Field.Pkg() == pkg.Types {
					fields[to.Field] = true
				}
			}
		}
	}
	return fields
}

// setsDefaults goes by the names that webhooks and defaulter-gen call: Default, SetDefaults_Kind.
func setsDefaults(f *callgraph.Func) bool {
	return strings.Contains(strings.ToLower(f.Name), "default")
}

// gapOf returns the gap that a field is, if any.
func (m *model) gapOf(v *ir.Field) Gap {
	gap, known := m.gaps[v.Field]
	if !known {
		gap = m.findGap(v.X.Type(), v.Field)
		m.gaps[v.Field] = gap
	}
	return gap
}

func (m *model) findGap(owner types.Type, field *types.Var) Gap {
	if useOf(field.Type()) == 0 {
		return Gap{}
	}
	name := nameIn(owner, field)
	// Maps other than labels and annotations are what an object is made for, and so seldom absent.
	isContent := useOf(field.Type()) == Store && !isOptionalMetadata(field.Name())
	var fact optional
	switch fills, builtIn := kube.ServerFills(owner, field); {
	case field.Name() == kube.ItemsField && kube.IsObject(owner):
		return Gap{Name: name}
	case m.pass.ImportObjectFact(field.Origin(), &fact):
		return Gap{name, fact.Doubtful || isContent || isAlternative(owner, field)}
	case builtIn && !fills && kube.MayOmit(owner, field):
		return Gap{name, isContent || kube.SeldomAbsent(name)}
	}
	return Gap{}
}

// nameIn returns the name of a gap: PodSpec.Affinity.
func nameIn(owner types.Type, field *types.Var) string {
	if named, ok := types.Unalias(owner).(*types.Named); ok {
		return named.Obj().Name() + "." + field.Name()
	}
	return field.Name()
}

// useOf returns the use that panics on an absent value of type t, or 0.
func useOf(t types.Type) Use {
	switch gotype.Core(t).(type) {
	case *types.Pointer:
		return Deref
	case *types.Slice:
		return Index
	case *types.Map:
		return Store
	}
	return 0
}

// mayBePart reports whether an operand of type t can be an optional part of an object.
func mayBePart(t types.Type) bool {
	elem := gotype.Elem(t)
	if useOf(t) == Deref {
		if elem = gotype.Deref(t); kube.IsObject(elem) || isFieldAddress(t) {
			return false
		}
	}
	return useOf(t) != 0 && (gotype.Is(elem, types.IsConstType) || holdsParts(elem))
}

// isFieldAddress reports whether t points to a pointer, a list or a map. Such a
// value shares the place of the field, but is there even if the field is not.
func isFieldAddress(t types.Type) bool { return useOf(t) == Deref && useOf(gotype.Deref(t)) != 0 }

// holdsParts reports whether a value of type t is an object or a part of one with parts of its own.
func holdsParts(t types.Type) bool {
	if elem := gotype.Elem(t); elem != nil {
		t = elem
	}
	return kube.IsAPIType(t) || kube.IsObject(t) || gotype.IsStruct(gotype.Deref(t)) && kube.IsObjectPart(gotype.Deref(t))
}
