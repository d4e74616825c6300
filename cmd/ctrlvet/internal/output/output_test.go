package output

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/testtree"
)

var source = check.NewText([]byte("package m\r\n\t\terr := save(pod)\r\n"))

func site(file, function string, line int) check.Site {
	return check.Site{
		Path: "/src/" + file, File: file, Package: "example.com/m", Function: function, Text: source,
		Start: check.Position{Line: line, Column: 10}, End: check.Position{Line: line, Column: 19},
	}
}

// complete gives a finding its origin, and its place as the first route.
func complete(f check.Finding) check.Finding {
	f.Origin, f.Routes = f.Site, append([]check.Route{{Site: f.Site, Message: f.Message, Chain: f.Chain}}, f.Routes...)
	return f
}

var ordinary = complete(check.Finding{
	Rule: "ignore", Cause: "stale", Site: site("pkg/a.go", "T.Sync", 2),
	Message: "pod is sent again (`save → Update`) after a conflict, so every attempt fails (ignore)",
	Chain:   []check.Step{{Name: "save", Site: site("pkg/a.go", "", 2)}, {Name: "Update", Site: site("pkg/b.go", "", 7)}},
	Routes:  []check.Route{{Site: site("cmd/c.go", "main", 5), Message: "from main"}},
	Fix: &check.Fix{Title: "Get pod again", Status: check.Offered, Patches: []check.Patch{
		{Site: site("pkg/a.go", "", 1), Edits: []analyzers.Edit{{Start: 11, End: 11, Text: "get()\r\n"}, {Start: 25, End: 28}}},
	}},
})

// awkward has text that means something in one format or another.
var awkward = complete(check.Finding{
	Rule: "ignore", Cause: "odd",
	Site: check.Site{
		Package: "example.com/m", File: "a:b, c%#?\n\x1b[2J.go",
		Start: check.Position{Line: 1, Column: 16}, End: check.Position{Line: 2, Column: 2},
		Text: check.NewText([]byte("\uFEFF\"世😀\x1b\"\t f(\n)")),
	},
	Message: "100% of m[k](x) and {0}\n::warning::\x1b[0m (ignore)",
	Fix:     &check.Fix{Title: "Risk it", Check: "check <that>", Status: check.NeedsUnsafe},
})

var unfixable = complete(check.Finding{Rule: "ignore", Site: site("d.go", "F", 2), Message: "it waits (ignore)", NoFix: "F is exported; add a queue"})

func written(t *testing.T, name string, findings ...check.Finding) string {
	t.Helper()
	return writtenReport(t, name, Report{Findings: findings, Version: "v1.2.3"})
}

func writtenReport(t *testing.T, name string, r Report) string {
	t.Helper()
	var format Format
	require.NoError(t, format.Set(name))
	var out bytes.Buffer
	require.NoError(t, format.Write(&out, r))
	return out.String()
}

// TestMain keeps these findings out of the summary of our own CI job.
func TestMain(m *testing.M) {
	_ = os.Unsetenv("GITHUB_STEP_SUMMARY")
	m.Run()
}

func TestText(t *testing.T) {
	assert.Equal(t, `pkg/a.go:2:10: pod is sent again after a conflict, so every attempt fails [chain: save at pkg/a.go:2 → Update at pkg/b.go:7] [from: main at cmd/c.go:5] (ignore)
a:b, c%#?\n\x1b[2J.go:1:16: 100% of m[k](x) and {0}\n::warning::\x1b[0m [unsafe fix: check <that>] (ignore)
d.go:2:10: it waits [no fix: F is exported; add a queue] (ignore)
`, written(t, "text", ordinary, awkward, unfixable))
}

func TestJSON(t *testing.T) {
	assert.JSONEq(t, `{"findings": []}`, written(t, "json"))
	assert.JSONEq(t, `{"findings": [{
		"rule": "ignore", "file": "pkg/a.go", "line": 2, "column": 10, "endLine": 2, "endColumn": 19,
		"package": "example.com/m", "function": "T.Sync", "cause": "stale", "chain": ["save", "Update"],
		"steps": [{"name": "save", "file": "pkg/a.go", "line": 2, "column": 10}, {"name": "Update", "file": "pkg/b.go", "line": 7, "column": 10}],
		"related": [{"file": "cmd/c.go", "line": 5, "column": 10, "package": "example.com/m", "function": "main", "message": "from main"}],
		"message": "pod is sent again (\u0060save → Update\u0060) after a conflict, so every attempt fails (ignore)",
		"fix": {"title": "Get pod again", "unsafe": false, "status": "offered"}
	}]}`, written(t, "json", ordinary))

	var document struct{ Findings []jsonFinding }
	require.NoError(t, json.Unmarshal([]byte(written(t, "json", awkward, unfixable)), &document))
	assert.Equal(t, awkward.File, document.Findings[0].File)
	assert.Equal(t, &jsonFix{"Risk it", true, "check <that>", check.NeedsUnsafe}, document.Findings[0].Fix)
	assert.Equal(t, unfixable.NoFix, document.Findings[1].NoFix)
}

func TestGitHub(t *testing.T) {
	assert.Equal(t, `::error file=pkg/a.go,line=2,col=10,endColumn=19,title=ctrlvet ignore::pkg/a.go:2:10: `+
		`pod is sent again after a conflict, so every attempt fails (ignore)%0Achain: save at pkg/a.go:2 → Update at pkg/b.go:7%0Afrom: main at cmd/c.go:5
::error file=a%3Ab%2C c%25#?\n\x1b[2J.go,line=1,col=16,title=ctrlvet ignore::a:b, c%25#?\n\x1b[2J.go:1:16: `+
		`100%25 of m[k](x) and {0}\n::warning::\x1b[0m (ignore)%0Aunsafe fix: check <that>
`, written(t, "github", ordinary, awkward))
}

func TestJobSummaryListsEveryFinding(t *testing.T) {
	name := filepath.Join(t.TempDir(), "summary")
	t.Setenv("GITHUB_STEP_SUMMARY", name)
	require.NoError(t, os.WriteFile(name, []byte("earlier\n"), 0o644))
	markup := unfixable
	markup.Message = "</td>\n\n<img>"
	written(t, "github", append(slices.Repeat([]check.Finding{ordinary}, 11), markup)...)

	summary, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Contains(t, string(summary), "earlier\n\n### ctrlvet: 12 findings")
	assert.Equal(t, 11, strings.Count(string(summary), "<code>pkg/a.go:2:10</code>"))
	assert.Contains(t, string(summary), `<td>&lt;/td&gt;\n\n&lt;img&gt;</td>`)

	long := jobSummary(Report{Findings: slices.Repeat([]check.Finding{ordinary}, 10000)})
	assert.Less(t, len(long), 1<<20)
	assert.Contains(t, long, "The log has the other ")
}

func TestFilesAreNamedFromTheCheckout(t *testing.T) {
	for format, variable := range map[string]string{"github": "GITHUB_WORKSPACE", "sarif": "GITHUB_WORKSPACE", "gitlab": "CI_PROJECT_DIR"} {
		t.Setenv(variable, "/")
		assert.Contains(t, written(t, format, ordinary), "src/pkg/b.go", format)
		assert.NotContains(t, written(t, "text", ordinary), "src/")
		t.Setenv(variable, "/elsewhere")
		assert.NotContains(t, written(t, format, ordinary), "src/", format)
	}
}

func TestFilesAreNamedFromARepositoryBelowTheCheckout(t *testing.T) {
	tree := testtree.New(t, "-- code/.git --\n-- code/submodule/.git --\n")
	assert.Equal(t, "submodule/a.go", inRepository(tree.Dir, "code/submodule/a.go"))
	assert.Equal(t, "other/a.go", inRepository(tree.Dir, "other/a.go"))
}

func TestNoFormatSteersATerminalOrARunner(t *testing.T) {
	const text = "::warning::\x1b[2J\u009b\u202e\r\n::warning:: ##[warning]"
	at := site(text, text, 2)
	f := complete(check.Finding{Rule: "ignore", Site: at, Message: text, NoFix: text, Chain: []check.Step{{Name: text, Site: at}}})
	var shown bytes.Buffer
	Note(&shown, "%v", text)
	require.NoError(t, (&Terminal{out: &shown, width: 40}).Print(Report{Findings: []check.Finding{f}}))
	for _, format := range formats {
		shown.WriteString(written(t, format.name, f))
	}
	assert.NotRegexp(t, `(?m)[\x1b\x{9b}\x{202e}\r]|^\s*::warning|##\[`, shown.String())
}

func TestTerminal(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, (&Terminal{out: &out, width: 56}).Print(Report{Findings: []check.Finding{ordinary, awkward, unfixable}, Excused: 3}))
	assert.Equal(t, `pkg/a.go:2:10: ignore in T.Sync
  pod is sent again after a conflict, so every attempt
  fails
     2 | err := save(pod)
       |        ^^^^^^^^^
  chain: save at pkg/a.go:2
         Update at pkg/b.go:7
   from: main at cmd/c.go:5
    fix: Get pod again (-fix)

a:b, c%#?\n\x1b[2J.go:1:16: ignore
  100% of m[k](x) and {0}\n::warning::\x1b[0m
     1 | "世😀\x1b"  f(
       |             ^^
    fix: Risk it (-fix -unsafe-fixes)
         check <that>

d.go:2:10: ignore in F
  it waits
     2 | err := save(pod)
       |        ^^^^^^^^^
    fix: by hand: F is exported; add a queue

3 new findings, and 3 in the baseline
     3  ignore
-fix fixes 1.
-unsafe-fixes would offer 1 more fix.
"ctrlvet explain RULE" describes a rule.
`, out.String())

	out.Reset()
	require.NoError(t, (&Terminal{out: &out, width: 80, colour: true}).Print(Report{}))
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
