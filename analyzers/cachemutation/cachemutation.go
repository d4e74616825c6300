package cachemutation

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/alias"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/expect"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

//go:embed doc.go
var doc string

// Analyzer reports changes to an object that belongs to an informer's cache.
var Analyzer = report.Rule{
	Name:     "cachemutation",
	Doc:      doc,
	Requires: []*analysis.Analyzer{alias.Analyzer, effects.Analyzer},
	Find:     find,
	Exported: func(pass *analysis.Pass) []chain.Chain { return alias.Of(pass).Exported },
}.Analyzer()

// find makes one report for each object, since one copy fixes all its writes. Each part
// that is written, from each caller, is a route, so that a baseline hides no new one.
func find(pass *analysis.Pass) (findings []report.Finding) {
	x := &fixer{
		pkg: effects.Of(pass), editor: edit.New(pass), tests: expect.In(pass),
		declarations: map[*callgraph.Func]*declaration{}, roles: map[*types.Var]role{}, keepers: map[keeper]bool{}, suspects: map[search]suspects{},
	}
	for i, b := range x.bugs(alias.Of(pass).Mutations) {
		f := report.Finding{Origin: chain.PlaceOf(pass.Fset, b.Writes[0].At), Subject: fmt.Sprint(i)}
		f.Fix, f.NoFix = x.fix(b.Mutation)
		shown := map[string]alias.Write{}
		for _, w := range slices.Backward(b.Writes) {
			shown[fields(w)] = w
		}
		for _, route := range b.routes {
			listed := map[string]bool{}
			for _, w := range route.Writes {
				if listed[fields(w)] {
					continue
				}
				listed[fields(w)] = true
				f.At, f.Cause, f.Before, f.Chain = w.At, cause(w), route.Origins[0].Read, w.Chain
				if own, ok := shown[fields(w)]; ok {
					w = own
				}
				f.Message = fmt.Sprintf("%s shares memory with an informer's cache (from %s), so %s reaches every other reader; change a DeepCopy instead",
					subject(pass.TypesInfo, w.Object), source(b.Origins[0]), change(w))
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func fields(w alias.Write) string { return strings.Join(w.Fields, ".") }

// cause names only the outermost field, since behind a call one write stands for all to that.
func cause(w alias.Write) string {
	part, _, _ := strings.Cut(fields(w), ".")
	return strings.TrimSpace("write " + part)
}

// A bug is a mutation in the function that must change, with those that it stands for.
type bug struct {
	alias.Mutation
	routes []alias.Mutation
}

// bugs puts one mutation in a helper in the place of those in its callers,
// if they all leave the object to it. A caller that goes on to use the change
// needs a copy of its own.
func (x *fixer) bugs(mutations []alias.Mutation) (bugs []*bug) {
	needed := map[*alias.Mutation]bool{nil: true}
	for _, m := range mutations {
		needed[m.Helper] = needed[m.Helper] || !x.leavesToCallee(m)
	}
	inHelper := map[*alias.Mutation]*bug{}
	for _, m := range mutations {
		b := inHelper[m.Helper]
		switch {
		case needed[m.Helper]:
			b = &bug{Mutation: m}
			bugs = append(bugs, b)
		case b == nil:
			b = &bug{Mutation: *m.Helper}
			bugs, inHelper[m.Helper] = append(bugs, b), b
		}
		b.routes = append(b.routes, m)
	}
	return bugs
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
		object = call.Fun
	}
	if _, literal := object.(*ast.FuncLit); literal {
		return "the result of a func literal"
	}
	if gotype.IsFunc(info.TypeOf(object)) {
		return "the result of `" + types.ExprString(object) + "`"
	}
	return "`" + types.ExprString(object) + "`"
}

// inner returns the expression that e is a part or a view of, or nil.
func inner(info *types.Info, e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	case *ast.UnaryExpr:
		return e.X
	case *ast.IndexExpr:
		return e.X
	case *ast.SliceExpr:
		return e.X
	case *ast.TypeAssertExpr:
		return e.X
	case *ast.SelectorExpr:
		if info.Selections[e] != nil {
			return e.X
		}
	case *ast.CallExpr:
		if info.Types[e.Fun].IsType() {
			return e.Args[0]
		}
		if len(e.Args) == 0 && len(kube.Lookup(typeutil.Callee(info, e)).Aliases) > 0 {
			return inner(info, e.Fun)
		}
	}
	return nil
}

func source(o *alias.Origin) string {
	if o.Kept != nil {
		return fmt.Sprintf("%s, kept in `%s`", o.Read, o.Kept.Name())
	}
	if o.Hook != nil {
		return fmt.Sprintf("%s, by way of `%s.%s`", o.Read, o.Hook.Pkg().Name(), callgraph.NameOf(o.Hook))
	}
	if len(o.Callers) > 0 {
		return fmt.Sprintf("%s, by way of %s", o.Read, strings.Join(o.Callers, ", "))
	}
	return o.Read.String()
}

func change(w alias.Write) string {
	part, way := "it", w.Chain
	if len(w.Fields) > 0 {
		part = "`" + fields(w) + "`"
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
