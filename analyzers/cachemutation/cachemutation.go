package cachemutation

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/alias"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports changes to an object that belongs to an informer's cache.
var Analyzer = report.Rule{
	Name:     "cachemutation",
	Doc:      doc,
	Requires: []*analysis.Analyzer{index.Analyzer, alias.Analyzer},
	Find:     find,
	Exported: func(pass *analysis.Pass) []chain.Chain { return alias.Of(pass).Exported },
}.Analyzer()

func find(pass *analysis.Pass) []report.Finding {
	var findings []report.Finding
	x, editor := newDeclarations(index.Of(pass)), edit.New(pass)
	for _, m := range x.rootCauses(alias.Of(pass).Mutations) {
		origin, first := m.Origins[0], m.Writes[0]
		findings = append(findings, report.Finding{
			At:    first.At,
			Cause: strings.TrimSpace("write " + strings.Join(first.Fields, ".")),
			Message: fmt.Sprintf("%s shares memory with an informer's cache (from %s), so %s reaches every other reader; change a DeepCopy instead",
				subject(pass.TypesInfo, first.Object), source(origin), change(first)),
			Chain:  first.Chain,
			Before: origin.Read,
			Fix:    fix(x, editor, m),
		})
	}
	return findings
}

// rootCauses puts one mutation in a helper in the place of those in its callers,
// if they all leave the object to it. A caller that goes on to use the change
// needs a copy of its own.
func (x *declarations) rootCauses(mutations []alias.Mutation) []alias.Mutation {
	needed := map[*alias.Mutation]bool{nil: true}
	for _, m := range mutations {
		needed[m.Helper] = needed[m.Helper] || !x.variablesAt(m.Writes[0].At).leavesToCallee(m)
	}
	var causes []alias.Mutation
	reported := map[*alias.Mutation]bool{}
	for _, m := range mutations {
		if needed[m.Helper] {
			causes = append(causes, m)
		} else if !reported[m.Helper] {
			reported[m.Helper], causes = true, append(causes, *m.Helper)
		}
	}
	return causes
}

// subject names what is written to: the API object in e if there is one, and
// otherwise the variable that e starts from.
func subject(info *types.Info, e ast.Expr) string {
	if e == nil {
		return "the object"
	}
	var object ast.Expr
	for ; inner(info, e) != nil; e = inner(info, e) {
		switch e.(type) {
		case *ast.SelectorExpr, *ast.IndexExpr:
			if kube.IsObject(info.TypeOf(e)) {
				object = e
			}
		}
	}
	if object == nil || kube.IsObject(info.TypeOf(e)) {
		object = e
	}
	if call, ok := object.(*ast.CallExpr); ok {
		return "the result of " + types.ExprString(call.Fun)
	}
	return types.ExprString(object)
}

func source(o *alias.Origin) string {
	if o.Kept != nil {
		return fmt.Sprintf("%s, kept in %s", o.Read, o.Kept.Name())
	}
	if len(o.Callers) > 0 {
		return fmt.Sprintf("%s, by way of %s", o.Read, strings.Join(o.Callers, ", "))
	}
	return o.Read.String()
}

func change(w alias.Write) string {
	part, way := "it", w.Chain
	if len(w.Fields) > 0 {
		part = strings.Join(w.Fields, ".")
	}
	what, last := "the write to "+part, way[len(way)-1].Name
	if w.Decoded {
		what = fmt.Sprintf("the reply that %s decodes into %s", last, part)
	}
	if w.Decoded || last == alias.Assignment {
		way = way[:len(way)-1]
	}
	if len(way) > 0 {
		what += " in " + way.String()
	}
	return what
}
