package taint

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// An enum marks a type or field of which the API server admits only some values.
type enum struct{ Values []string }

func (*enum) AFact()           {}
func (e *enum) String() string { return "enum " + strings.Join(e.Values, " ") }

const enumMarker = "+kubebuilder:validation:Enum"

// enums returns the marked types and fields of a package and of its imports.
func enums(pass *analysis.Pass) map[types.Object][]string {
	for _, file := range pass.Files {
		if marks := enumMarks(file); len(marks) > 0 {
			exportEnums(pass, file, marks)
		}
	}
	found := map[types.Object][]string{}
	for _, f := range pass.AllObjectFacts() {
		if fact, ok := f.Fact.(*enum); ok {
			found[f.Object] = fact.Values
		}
	}
	return found
}

type mark struct {
	pos    token.Pos
	values []string
}

func enumMarks(file *ast.File) []mark {
	var marks []mark
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if _, list, ok := strings.Cut(comment.Text, enumMarker); ok {
				values := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(`:=;,{}" `, r) })
				marks = append(marks, mark{comment.Pos(), values})
			}
		}
	}
	return marks
}

// exportEnums gives each mark to the type or field that follows it.
func exportEnums(pass *analysis.Pass, file *ast.File, marks []mark) {
	for n := range ast.Preorder(file) {
		id, ok := n.(*ast.Ident)
		for ok && len(marks) > 0 && marks[0].pos < id.Pos() {
			if obj := pass.TypesInfo.Defs[id]; obj != nil {
				pass.ExportObjectFact(obj, &enum{marks[0].values})
			}
			marks = marks[1:]
		}
	}
}

// exhausts reports whether the cases cover all that the API server admits for tag.
func (t *Trace) exhausts(tag ast.Expr, cases []ast.Expr) bool {
	var covered []string
	for _, c := range cases {
		text, _ := t.text(c)
		covered = append(covered, text)
	}
	admitted := t.admitted(tag)
	return len(admitted) > 0 && !slices.ContainsFunc(admitted, func(v string) bool { return v != "" && !slices.Contains(covered, v) })
}

func (t *Trace) admitted(e ast.Expr) []string {
	if star, ok := ast.Unparen(e).(*ast.StarExpr); ok {
		return t.admitted(star.X)
	}
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && t.enums[t.info.Uses[sel.Sel]] != nil {
		return t.enums[t.info.Uses[sel.Sel]]
	}
	typ := t.info.TypeOf(e)
	if pointer, ok := typ.(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	named, ok := types.Unalias(typ).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	if t.pkg.Owns(named.Obj().Pkg()) {
		return t.enums[named.Obj()]
	}
	// A dependency's markers cannot be read, so trust its constants.
	var values []string
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Type() == named && c.Val().Kind() == constant.String {
			values = append(values, constant.StringVal(c.Val()))
		}
	}
	return values
}
