package manual

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

var update = flag.Bool("update", false, "rewrite the rules' pages")

func TestPagesAreCurrent(t *testing.T) {
	const dir = "../../../../docs/rules"
	var pages []string
	for _, rule := range analyzers.Rules() {
		name := filepath.Join(dir, rule.Name+".md")
		pages = append(pages, name)
		want := "<!-- Generated from analyzers/" + rule.Name + "/doc.go by go generate ./... -->\n\n" + Markdown(rule)
		if *update {
			require.NoError(t, os.MkdirAll(dir, 0o755))
			require.NoError(t, os.WriteFile(name, []byte(want), 0o644))
		}
		got, err := os.ReadFile(name)
		require.NoError(t, err, "run go generate ./...")
		assert.Equal(t, want, string(got), "run go generate ./...")
	}
	present, err := filepath.Glob(filepath.Join(dir, "*.md"))
	require.NoError(t, err)
	assert.ElementsMatch(t, pages, present)
}

func TestPresentations(t *testing.T) {
	rule := &analysis.Analyzer{Name: "slow", Doc: "slow reports code that\nsleeps. It is rare.\n\n# Example\n\n\ttime.Sleep(d)\n\nOr set:\n\n\trules:\n\t  slow: false\n"}
	assert.Equal(t, "slow            reports code that sleeps.\n", Index([]*analysis.Analyzer{rule}))
	assert.Equal(t, "slow reports code that sleeps. It is rare.\n\n# Example\n\n    time.Sleep(d)\n\nOr set:\n\n    rules:\n      slow: false\n", Text(rule))
	assert.Equal(t, "# slow\n\nslow reports code that sleeps. It is rare.\n\n## Example\n\n```go\ntime.Sleep(d)\n```\n\nOr set:\n\n```yaml\nrules:\n  slow: false\n```\n", Markdown(rule))
}

func TestDiffAndTable(t *testing.T) {
	page := Markdown(&analysis.Analyzer{Name: "slow", Doc: "Fix:\n\n\t-old()\n\t+new()\n\nUnsafe:\n\n\t| When |\n\t|---|\n"})
	assert.Contains(t, page, "\n```diff\n-old()\n+new()\n```\n")
	assert.Contains(t, page, "Unsafe:\n\n| When |\n|---|\n")
}
