// Package refactor_test holds what is true of all rewrites.
package refactor_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

// A rewrite keeps its reasons for an unsafe or a missing fix in reasons.go.
func TestEveryReasonHasAFixture(t *testing.T) {
	var told strings.Builder
	fixtures := filepath.Join(ruletest.Testdata(t), "*", "fix")
	for _, name := range glob(t, filepath.Join(fixtures, "*.reasons"), filepath.Join(fixtures, "*", "*.reasons")) {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		told.Write(text)
	}
	for _, name := range glob(t, "*/reasons.go", "../../*/reasons.go", "../../*/internal/*/reasons.go") {
		if filepath.Dir(name) == "edit" {
			continue // its own tests go through them, as they need no rule
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		require.NoError(t, err)
		for n := range ast.Preorder(file) {
			if literal, ok := n.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				reason, _ := strconv.Unquote(literal.Value)
				pattern := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(reason), "%s", ".+"))
				assert.True(t, pattern.MatchString(told.String()), "%s: no fixture is told %q", name, reason)
			}
		}
	}
}

func glob(t *testing.T, patterns ...string) (all []string) {
	for _, pattern := range patterns {
		names, err := filepath.Glob(pattern)
		require.NoError(t, err)
		all = append(all, names...)
	}
	require.NotEmpty(t, all, patterns)
	return all
}
