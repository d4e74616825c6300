package taint

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A schema holds what the markers on a type or a field say.
type schema struct {
	kube.Markers
	// Admits are the kinds of the text that its enumeration or pattern lets through.
	Admits Kind
}

func (*schema) AFact()           {}
func (s *schema) String() string { return "schema" }

// schemas returns the marked types and fields of a package and of its imports.
func schemas(pass *analysis.Pass) map[types.Object]*schema {
	for _, file := range pass.Files {
		exportSchemas(pass, file)
	}
	found := map[types.Object]*schema{}
	for _, f := range pass.AllObjectFacts() {
		if fact, ok := f.Fact.(*schema); ok {
			found[f.Object] = fact
		}
	}
	return found
}

// exportSchemas gives each marker to the type or field that follows it.
func exportSchemas(pass *analysis.Pass, file *ast.File) {
	var comments []*ast.Comment
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if new(kube.Markers).Read(comment.Text) {
				comments = append(comments, comment)
			}
		}
	}
	for n := range ast.Preorder(file) {
		if len(comments) == 0 {
			return
		}
		name, ok := n.(*ast.Ident)
		if !ok || name.Pos() < comments[0].Pos() {
			continue
		}
		var s schema
		for ; len(comments) > 0 && comments[0].Pos() < name.Pos(); comments = comments[1:] {
			s.Read(comments[0].Text)
		}
		if obj := pass.TypesInfo.Defs[name]; obj != nil && isString(obj.Type()) {
			s.Admits = admits(s.Markers)
			pass.ExportObjectFact(obj, &s)
		}
	}
}

func admits(m kube.Markers) (kinds Kind) {
	samples := m.Enum
	if len(samples) > 0 {
		kinds = enumerated
	} else if m.Pattern != "" {
		samples = samplesOf(m.Pattern)
	}
	for _, text := range samples {
		kinds |= malformed(text)
	}
	return kinds
}

// malformed returns the kinds that say which parsers reject text.
func malformed(text string) (kinds Kind) {
	if text == "" {
		return empty
	}
	if !kube.IsQuantity(text) {
		kinds |= noQuantity
	}
	if _, err := strconv.Atoi(text); err != nil {
		kinds |= noInteger
	}
	if _, err := time.ParseDuration(text); err != nil {
		kinds |= noDuration
	}
	if _, err := regexp.Compile(text); err != nil {
		kinds |= noPattern
	}
	return kinds
}

func (r *Result) schemaOf(t types.Type) *schema {
	if named, ok := types.Unalias(gotype.Deref(t)).(*types.Named); ok {
		return r.schemas[named.Obj()]
	}
	return nil
}

// markedKinds returns the kinds of a field's text, if a marker restricts that.
func (r *Result) markedKinds(v *ir.Field) (kinds Kind, marked bool) {
	own := r.schemas[v.Field.Origin()]
	for _, s := range []*schema{own, r.schemaOf(v.Type())} {
		if s != nil && s.Restricts() && !marked {
			kinds, marked = s.Admits, true
		}
	}
	var markers kube.Markers
	if own != nil {
		markers = own.Markers
	}
	if marked && gotype.Is(v.Type(), types.IsString) && markers.MayBeLeftOut(v.X.Type(), v.Field) {
		kinds |= empty
	}
	return kinds, marked
}

// enumOf returns all the values that the API server admits for v, or nil if it may admit any.
func (r *Result) enumOf(v ir.Value) []string {
	v = ir.Origin(v)
	if pointee, ok := v.(*ir.Deref); ok {
		v = pointee.X
	}
	if field, ok := v.(*ir.Field); ok && r.schemas[field.Field.Origin()] != nil && r.schemas[field.Field.Origin()].Enum != nil {
		return r.schemas[field.Field.Origin()].Enum
	}
	typ := gotype.Deref(v.Type())
	s := r.schemaOf(typ)
	if s != nil && s.Enum != nil {
		return s.Enum
	}
	// A dependency's markers cannot be read, so its constants stand for them.
	pkg := gotype.Pkg(typ)
	if pkg == nil || !isString(typ) || r.pkg.Owns(pkg) && (s == nil || !s.Closed) {
		return nil
	}
	var values []string
	for _, name := range pkg.Scope().Names() {
		if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok && types.Identical(c.Type(), typ) {
			values = append(values, constant.StringVal(c.Val()))
		}
	}
	return slices.Clip(values)
}
