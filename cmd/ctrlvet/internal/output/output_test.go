package output

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

var ordinary = check.Finding{
	Rule: "ignore", Package: "example.com/m", File: "pkg/a.go", Function: "T.Sync",
	Start: check.Position{Line: 2, Column: 10}, End: check.Position{Line: 2, Column: 19},
	Message: "pod is sent again (Sync → save) after a conflict, so every attempt fails (ignore)",
	Chain:   []string{"Sync", "save"},
	Text:    check.NewText([]byte("package m\r\n\t\terr := save(pod)\r\n")),
	Fix:     &check.Fix{Title: "Get pod again", Status: check.Offered, Alone: []analyzers.Edit{{Start: 11, End: 11, Text: "get()\r\n"}, {Start: 25, End: 28}}},
}

// awkward has text that means something in one format or another.
var awkward = check.Finding{
	Rule: "ignore", Package: "example.com/m", File: "a:b, c%#?\n\x1b[2J.go",
	Start: check.Position{Line: 1, Column: 16}, End: check.Position{Line: 2, Column: 2},
	Message: "100% of m[k](x) and {0}\n::warning::\x1b[0m (ignore)",
	Text:    check.NewText([]byte("\uFEFF\"世😀\x1b\"\t f(\n)")),
	Fix:     &check.Fix{Title: "Risk it", Unsafe: true, Status: check.NeedsUnsafe},
}

func written(t *testing.T, format func(io.Writer, []check.Finding) error, findings ...check.Finding) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, format(&out, findings))
	return out.String()
}

func TestLines(t *testing.T) {
	assert.Equal(t, `pkg/a.go:2:10: pod is sent again (Sync → save) after a conflict, so every attempt fails (ignore)
a:b, c%#?\n\x1b[2J.go:1:16: 100% of m[k](x) and {0}\n::warning::\x1b[0m (ignore)
`, written(t, Lines, ordinary, awkward))
}

func TestJSON(t *testing.T) {
	assert.JSONEq(t, `{"findings": []}`, written(t, JSON))
	assert.JSONEq(t, `{"findings": [{
		"rule": "ignore", "file": "pkg/a.go", "line": 2, "column": 10, "endLine": 2, "endColumn": 19,
		"package": "example.com/m", "function": "T.Sync", "chain": ["Sync", "save"],
		"message": "pod is sent again (Sync → save) after a conflict, so every attempt fails (ignore)",
		"fix": {"title": "Get pod again", "unsafe": false, "status": "offered"}
	}]}`, written(t, JSON, ordinary))

	var document struct{ Findings []jsonFinding }
	require.NoError(t, json.Unmarshal([]byte(written(t, JSON, awkward)), &document))
	assert.Equal(t, awkward.File, document.Findings[0].File)
}

func TestGitHub(t *testing.T) {
	assert.Equal(t, "::error file=pkg/a.go,line=2,col=10,endColumn=19,title=ctrlvet ignore::"+ordinary.Message+"\n"+
		"::error file=a%3Ab%2C c%25#?%0A\x1b[2J.go,line=1,col=16,title=ctrlvet ignore::100%25 of m[k](x) and {0}%0A::warning::\x1b[0m (ignore)\n",
		written(t, GitHub, ordinary, awkward))
}

func TestInWorkspace(t *testing.T) {
	root := t.TempDir()
	findings := []check.Finding{{Path: filepath.Join(root, "operator", "a.go"), File: "a.go"}, {Path: root + "2/b.go", File: "b.go"}}
	t.Setenv("GITHUB_WORKSPACE", "")
	assert.Equal(t, findings, InWorkspace(findings))
	t.Setenv("GITHUB_WORKSPACE", root)
	assert.Equal(t, "operator/a.go", InWorkspace(findings)[0].File)
	assert.Equal(t, "b.go", InWorkspace(findings)[1].File)
}

func TestTerminal(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, (&Terminal{out: &out, width: 56}).Print([]check.Finding{ordinary, awkward}, 3))
	assert.Equal(t, `pkg/a.go:2:10: ignore in T.Sync
  pod is sent again after a conflict, so every attempt
  fails
     2 | err := save(pod)
       |        ^^^^^^^^^
  chain: Sync → save
    fix: Get pod again (-fix)

a:b, c%#?\n\x1b[2J.go:1:16: ignore
  100% of m[k](x) and {0}\n::warning::\x1b[0m
     1 | "世😀\x1b"  f(
       |             ^^
    fix: Risk it (-fix -unsafe-fixes)

2 new findings, and 3 in the baseline
     2  ignore
-fix mends 1.
-unsafe-fixes would offer 1 more fix.
"ctrlvet explain RULE" describes a rule.
`, out.String())

	out.Reset()
	require.NoError(t, (&Terminal{out: &out, width: 80, colour: true}).Print(nil, 0))
	assert.Equal(t, "\x1b[32mNo findings\x1b[0m\n", out.String())
}

func TestExcerptKeepsTheSpotInView(t *testing.T) {
	line := strings.Repeat("世a", 40) + "spot" + strings.Repeat("b", 40)
	start := strings.Index(line, "spot")
	text, offset, length := excerpt(line, start, start+4, 30)
	assert.LessOrEqual(t, cells(text), 30)
	before, _, _ := strings.Cut(text, "spot")
	assert.Equal(t, cells(before), offset)
	assert.Equal(t, 4, length)
}

func TestProgressShowsOnlyAfterAWhile(t *testing.T) {
	for wait, want := range map[time.Duration]string{
		progressDelay / 2:                "",
		progressDelay + time.Millisecond: "\r\x1b[Kctrlvet: checking packages 3/7\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out bytes.Buffer
			p := startProgress(&Terminal{out: &out, steerable: true})
			p.Checked(3, 7)
			time.Sleep(wait)
			p.Stop()
			p.Stop()
			assert.Equal(t, want, out.String())
		})
	}
}
