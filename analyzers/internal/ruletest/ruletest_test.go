package ruletest

import (
	"fmt"
	"go/ast"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

// swap returns a rule that reports a literal and, with unsafe fixes, replaces it.
func swap(old, replacement string) *analysis.Analyzer {
	return &analysis.Analyzer{Name: "swap" + old, Doc: "swap", Requires: []*analysis.Analyzer{settings.Analyzer}, Run: func(pass *analysis.Pass) (any, error) {
		for n := range ast.Preorder(pass.Files[0]) {
			if lit, ok := n.(*ast.BasicLit); ok && lit.Value == old {
				d := analysis.Diagnostic{Pos: lit.Pos(), Message: "found " + old}
				if settings.Of(pass).UnsafeFixes {
					d.SuggestedFixes = []analysis.SuggestedFix{{TextEdits: []analysis.TextEdit{{Pos: lit.Pos(), End: lit.End(), NewText: []byte(replacement)}}}}
				}
				pass.Report(d)
			}
		}
		return nil, nil
	}}
}

// complaints records a test's failures.
type complaints struct{ strings.Builder }

func (c *complaints) Errorf(format string, args ...any) { fmt.Fprintf(c, format, args...) }
func (c *complaints) FailNow()                          { runtime.Goexit() }

func TestSuiteNoticesEachFailure(t *testing.T) {
	const src = "package p\n\nvar x int = 1 // want `found 1`\n"
	for _, c := range []struct{ old, replacement, golden, complaint string }{
		{"1", "2", "2", ""},
		{"1", "2", "4", "is out of date"},
		{"7", "2", "2", "no finding matches"},
		{"1", `"s"`, `"s"`, "does not compile"},
		{"1", "-1", "-1", "should be gone or is new"},
		{"1", "3", "3", "should be gone or is new"},
	} {
		dir, scratch := t.TempDir(), t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, "fix"), 0o755))
		for name, text := range map[string]string{
			"go.mod":                 "module example.com/m\n\ngo 1.26\n",
			"fix/p.go":               src,
			"fix/p.go.unsafe.golden": strings.Replace(src, "1", c.golden, 1),
		} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		var got complaints
		var wg sync.WaitGroup
		wg.Go(func() {
			Suite{Rule: swap(c.old, c.replacement), Others: []*analysis.Analyzer{swap("3", "3")}, Patterns: []string{"./..."}}.check(&got, dir, scratch)
		})
		wg.Wait()
		if c.complaint == "" {
			assert.Empty(t, got.String())
		} else {
			assert.Contains(t, got.String(), c.complaint)
		}
	}
}
