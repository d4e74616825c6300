package fix

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/testtree"
)

// rewrite reports each call todo("text", "import"), and its fix puts the text in
// the call's place. It offers one fix per line, and none if the text is empty.
// The text "later" has a fix only in the first finding.
var rewrite = &analysis.Analyzer{
	Name: "rewrite", Doc: "rewrite calls of todo", ResultType: reflect.TypeFor[[]analyzers.Report](),
	Run: func(pass *analysis.Pass) (any, error) {
		var reports []analyzers.Report
		for _, file := range pass.Files {
			taken := make(map[int]bool)
			for n := range ast.Preorder(file) {
				if call, ok := n.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "todo" {
					r, line := rewriteCall(pass.Fset, file, call), pass.Fset.Position(call.Pos()).Line
					if r.Bug.Cause == "later" && len(reports) > 0 {
						r.Fix = nil
					}
					if r.Fix != nil && !taken[line] {
						r.SuggestedFixes, taken[line] = []analysis.SuggestedFix{{TextEdits: r.Fix.Edits}}, true
					}
					reports = append(reports, r)
				}
			}
		}
		return reports, nil
	},
}

func rewriteCall(fset *token.FileSet, file *ast.File, call *ast.CallExpr) analyzers.Report {
	text, _ := strconv.Unquote(types.ExprString(call.Args[0]))
	r := analyzers.Report{Diagnostic: analysis.Diagnostic{Pos: call.Pos(), End: call.End(), Message: "todo " + text}}
	r.Routes = []analyzers.Route{{Place: analyzers.PlaceOf(fset, call), Cause: text, Message: r.Message}}
	r.Place = r.Routes[0].Place
	r.Bug = analyzers.Bug{Origin: r.Place, Cause: text}
	if text == "" {
		return r
	}
	if text == "same" {
		text = `(todo("same"))`
	}
	r.Fix = &analyzers.Fix{Title: "Write " + text, Edits: []analysis.TextEdit{{Pos: call.Pos(), End: call.End(), NewText: []byte(text)}}}
	for _, path := range call.Args[1:] {
		r.Fix.Edits = append(r.Fix.Edits, analysis.TextEdit{Pos: file.Name.End(), NewText: []byte("\nimport " + types.ExprString(path))})
	}
	return r
}

const module = `
-- go.mod --
module example.com/m
go 1.22
require example.com/lib v1.0.0
-- vendor/modules.txt --
# example.com/lib v1.0.0
## explicit
example.com/lib
-- vendor/example.com/lib/lib.go --
package lib
func todo(...string) int { return 0 }
var V = todo("1")
-- todo.go --
package m
func todo(...string) int { return 0 }
-- m_test.go --
package m
-- user/user.go --
package user
import _ "example.com/m"
`

func all(findings []check.Finding) []check.Finding { return findings }

func checked(t *testing.T, tree testtree.Tree, tests bool, patterns ...string) check.Group {
	t.Helper()
	program, err := load.List(load.Options{Dir: tree.Dir, Patterns: append(patterns, "./..."), Tests: tests})
	require.NoError(t, err)
	checker, err := check.New(program, []*analysis.Analyzer{rewrite}, tree.Dir)
	require.NoError(t, err)
	require.NoError(t, errors.Join(checker.Check()...))
	return check.Group{checker}
}

func fixTree(t *testing.T, tree testtree.Tree, filter Filter, patterns ...string) *Result {
	t.Helper()
	code := checked(t, tree, true, patterns...)
	result, err := Apply(code, code.Findings(), filter)
	require.NoError(t, err)
	return result
}

// fixCode fixes a file that holds the code, and returns its new text.
func fixCode(t *testing.T, code string, filter Filter) (string, *Result) {
	t.Helper()
	tree := testtree.New(t, module+"-- a.go --\npackage m\n"+code+"\n")
	result := fixTree(t, tree, filter)
	require.NoError(t, Write(result.Changes))
	return strings.TrimSpace(strings.TrimPrefix(tree.Read("a.go"), "package m")), result
}

func TestDeferredFixesFollowInTheSameRun(t *testing.T) {
	got, result := fixCode(t, `var _ = todo("1") + todo("2") + todo("todo(\"3\")")`, all)
	assert.Equal(t, "var _ = 1 + 2 + 3", got)
	assert.Empty(t, result.Left)
	assert.Empty(t, result.Warnings)
}

func TestFixThatBreaksTheCodeIsDroppedAlone(t *testing.T) {
	got, result := fixCode(t, "var _ = todo(\"1\")\nvar _ = todo(\"missing\")\nvar _ = todo(\"3\")", all)
	assert.Equal(t, "var _ = 1\nvar _ = todo(\"missing\")\nvar _ = 3", got)
	require.Len(t, result.Left, 1)
	assert.Equal(t, check.Rejected, result.Left[0].Fix.Status)
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0], "undefined: missing")
}

func TestWarningNamesOnlyTheErrorsOfItsFix(t *testing.T) {
	tree := testtree.New(t, module+"-- a.go --\npackage m\nvar _ = todo(\"first\")\n")
	tree.Write("b/b.go", "package b\nfunc todo(string) int { return 0 }\nvar _ = todo(\"second\")\n")
	warnings := fixTree(t, tree, all).Warnings
	require.Len(t, warnings, 2)
	for _, warning := range warnings {
		assert.Equal(t, 1, strings.Count(warning, "undefined"), warning)
	}
}

func TestFixesThatAreRefused(t *testing.T) {
	for code, want := range map[string]string{
		`var _ = todo("1 +")`:                          "expected operand",
		`var _ = todo("1", "unicode/utf8")`:            "not used",
		`var _ = todo("user.X", "example.com/m/user")`: "cycle",
		`var _ = todo("none.X", "unicode/none")`:       "unicode/none",
		`var V = todo("\"text\"")`:                     "user.go",
	} {
		tree := testtree.New(t, module+"-- a.go --\npackage m\n"+code+"\n")
		if want == "user.go" {
			tree.Write("user/user.go", "package user\nimport \"example.com/m\"\nvar _ int = m.V\n")
		}
		result := fixTree(t, tree, all)
		assert.Empty(t, result.Changes, code)
		assert.Len(t, result.Left, 1, code)
		assert.Contains(t, strings.Join(result.Warnings, "\n"), want, code)
	}
}

func TestFixThatDoesNotClearItsFindingIsNotRepeated(t *testing.T) {
	got, result := fixCode(t, `var _ = todo("same")`, all)
	assert.Equal(t, `var _ = (todo("same"))`, got)
	assert.Len(t, result.Left, 1)
}

func TestFindingsThatWaitForAFixGetItInTheSameRun(t *testing.T) {
	got, result := fixCode(t, `const later = 1; var _ = todo("later") + todo("later") + todo("later")`, all)
	assert.Equal(t, `const later = 1; var _ = later + later + later`, got)
	assert.Empty(t, result.Left)
}

func TestOnlyWantedFindingsAreFixed(t *testing.T) {
	got, result := fixCode(t, `var _ = todo("1") + todo("2")`+"\n"+`var _ = todo("3")`, func(findings []check.Finding) []check.Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Message == "todo 1" })
	})
	assert.Equal(t, "var _ = todo(\"1\") + 2\nvar _ = 3", got)
	assert.Empty(t, result.Left)
}

func TestNewImportIsLoadedAndChecked(t *testing.T) {
	got, result := fixCode(t, `var _ = todo("bits.Len(1)", "math/bits")`+"\n"+`var _ = todo("utf16.None", "unicode/utf16")`, all)
	assert.Contains(t, got, "import \"math/bits\"\nvar _ = bits.Len(1)")
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0], "undefined: utf16.None")
}

func TestImportThatVendorLacks(t *testing.T) {
	got, result := fixCode(t, `var _ = todo("sub.F()", "example.com/lib/sub")`+"\n"+`var _ = todo("")`, all)
	assert.Equal(t, "import \"example.com/lib/sub\"\nvar _ = sub.F()\nvar _ = todo(\"\")", got)
	require.EqualError(t, result.Unfinished, `a fix imports example.com/lib/sub, so the code does not build until you run "go mod vendor"`)
	require.Len(t, result.Left, 1)
	assert.Equal(t, `var _ = todo("")`, result.Left[0].Text.Line(result.Left[0].Start.Line))
}

func TestVendoredCodeIsNeverFixed(t *testing.T) {
	result := fixTree(t, testtree.New(t, module), all, "example.com/lib")
	assert.Empty(t, result.Changes)
	require.Len(t, result.Left, 1)
	assert.Equal(t, check.InDependency, result.Left[0].Fix.Status)
}

func TestCheckTests(t *testing.T) {
	tree := testtree.New(t, module+"-- a.go --\npackage m\nvar v int\n-- a_test.go --\npackage m\nvar _ int = v\n")
	change := func(code string) []Change {
		return []Change{{Path: tree.Path("a.go"), New: []byte("package m\n" + code)}}
	}
	require.NoError(t, CheckTests(checked(t, tree, false), change("var v = 1")))
	require.ErrorContains(t, CheckTests(checked(t, tree, false), change("var v string")), "a_test.go:2:13: cannot use v")

	tree.Write("broken_test.go", "package m\nvar _ = undefined\n")
	require.NoError(t, CheckTests(checked(t, tree, false), change("var v string")), "broken tests are a reason for -test=false")
}

func TestWriteKeepsEverythingElse(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs modes and symbolic links")
	}
	tree := testtree.New(t, module)
	tree.Write("real.txt", "\uFEFFpackage m\r\nvar   _ = 0\r\nvar _ = todo(\"1\")")
	require.NoError(t, os.Chmod(tree.Path("real.txt"), 0o750))
	require.NoError(t, os.Symlink("real.txt", tree.Path("a.go")))

	require.NoError(t, Write(fixTree(t, tree, all).Changes))
	assert.Equal(t, "\uFEFFpackage m\r\nvar   _ = 0\r\nvar _ = 1", tree.Read("real.txt"))
	info, err := os.Stat(tree.Path("real.txt"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o750), info.Mode())
}

func TestFileEditedMeanwhileStopsAllWrites(t *testing.T) {
	const code = "package m\nvar _ = todo(\"1\")\n"
	tree := testtree.New(t, module+"-- a.go --\n"+code+"-- b.go --\n"+code)
	result := fixTree(t, tree, all)
	assert.Equal(t, "--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@\n package m\n-var _ = todo(\"1\")\n+var _ = 1\n", result.Changes[0].Diff())
	tree.Write("b.go", "package m\n")

	require.EqualError(t, Write(result.Changes), "cannot write b.go: it was edited while ctrlvet ran; no file was changed")
	assert.Equal(t, code, tree.Read("a.go"))
	leftovers, err := filepath.Glob(tree.Path(".ctrlvet*"))
	require.NoError(t, err)
	assert.Empty(t, leftovers)
}
