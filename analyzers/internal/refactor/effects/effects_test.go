package effects_test

import (
	"cmp"
	"fmt"
	"go/ast"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

// questions are asked of the statements that have a want comment, by the name of their file.
var questions = map[string]func(*effects.Package, inspector.Cursor) string{
	"statements.go": func(p *effects.Package, c inspector.Cursor) string {
		e := p.Of(c)
		var words []string
		for i, name := range strings.Fields("log record read write enqueue wait acquire release exit unknown") {
			if e.Has(1 << i) {
				words = append(words, name)
			}
		}
		for _, place := range e.Outside(p.Around(c).Source.Cursor) {
			words = append(words, strings.Trim(effects.Describe(place), "`"))
		}
		return cmp.Or(strings.Join(slices.Compact(words), " "), "pure")
	},
	"returns.go": func(p *effects.Package, c inspector.Cursor) string {
		if len(p.Pending(c)) > 0 {
			return "pending"
		}
		return cmp.Or(p.Skipped(c), "free")
	},
	"errors.go": func(p *effects.Package, c inspector.Cursor) string {
		call, _ := stmt.First[*ast.CallExpr](c)
		h := p.Onward(call)
		return fmt.Sprintf("%s; logs %s; tests %s", cmp.Or(h.Doubt(), "used"), cmp.Or(h.Logs, "no"), cmp.Or(h.Tests, "no"))
	},
}

func TestQuestions(t *testing.T) {
	ruletest.Suite{Rule: &analysis.Analyzer{
		Name: "effects", Doc: "answer questions about statements",
		Requires: []*analysis.Analyzer{effects.Analyzer},
		Run:      answer,
	}}.Run(t)
}

func answer(pass *analysis.Pass) (any, error) {
	p := effects.Of(pass)
	if p == nil {
		return nil, nil
	}
	for file := range p.Root.Children() {
		asked := map[int]bool{}
		for _, comment := range file.Node().(*ast.File).Comments {
			asked[pass.Fset.Position(comment.Pos()).Line] = strings.HasPrefix(comment.Text(), "want")
		}
		for c := range file.Preorder() {
			if at := pass.Fset.Position(c.Node().Pos()); stmt.Listed(c) && asked[at.Line] {
				asked[at.Line] = false
				pass.Reportf(c.Node().Pos(), "%s", questions[filepath.Base(at.Filename)](p, c))
			}
		}
	}
	return nil, nil
}
