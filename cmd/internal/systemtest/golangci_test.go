//go:build e2e

package systemtest

import (
	"encoding/json"
	"fmt"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A golangci runs bin/golangci-lint in one module.
type golangci struct {
	workdir
	binary string
	config string // the .golangci.yml that the manual recommends
}

// withSettings writes the configuration, with the plugin's settings given as YAML.
func (g golangci) withSettings(t *testing.T, settings string) golangci {
	const plugin = "        type: module\n"
	require.Contains(t, g.config, plugin)
	g.write(t, tree{".golangci.yml": strings.Replace(g.config, plugin, plugin+"        settings: "+settings+"\n", 1)})
	return g
}

// issues runs the linter. Each finding has the analyzer's name as its rule.
func (g golangci) issues(t *testing.T, args ...string) []finding {
	t.Helper()
	o := g.run(t, g.binary, append([]string{"run", "--allow-parallel-runners", "--show-stats=false", "--output.json.path=stdout"}, args...)...)
	var report struct {
		Issues []struct {
			Text string
			Pos  token.Position
		}
	}
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &report), "%s", o)
	require.Equal(t, min(len(report.Issues), 1), o.exit, "%s", o)
	require.Empty(t, o.stderr) // skipped fixes are only a warning

	var findings []finding
	for _, issue := range report.Issues {
		rule, message, _ := strings.Cut(issue.Text, ": ")
		findings = append(findings, finding{Rule: rule, Message: message, File: filepath.ToSlash(issue.Pos.Filename), Line: issue.Pos.Line, Column: issue.Pos.Column})
	}
	return findings
}

func TestE2EGolangci(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(checkout, "bin", "golangci-lint")
	require.FileExists(t, binary, "run make golangci")
	manual := workdir{path: checkout}.read(t, "docs/golangci-lint.md")
	config := regexp.MustCompile("(?s)```yaml\n(# .golangci.yml\n.*?)```").FindStringSubmatch(manual)
	require.NotNil(t, config, "the manual shows no .golangci.yml")

	env := []string{"GOLANGCI_LINT_CACHE=" + t.TempDir()}
	in := func(t *testing.T, files tree) golangci {
		w := newModule(t, files)
		w.env = env
		return golangci{w, binary, config[1]}.withSettings(t, "{}")
	}
	t.Run("agrees with the other drivers", func(t *testing.T) { testAgreement(t, in(t, suites(t))) })
	t.Run("cases", func(t *testing.T) {
		runCases(t, func(t *testing.T, w workdir, settings string, patterns []string) []finding {
			w.env = env
			block := strings.ReplaceAll("\n"+settings, "\n", "\n          ")
			return golangci{w, binary, config[1]}.withSettings(t, block).issues(t, append([]string{onlyOurs}, patterns...)...)
		})
	})
	t.Run("settings", func(t *testing.T) { testSettings(t, in(t, suites(t))) })
	t.Run("replaced module", func(t *testing.T) { testReplacedModule(t, in(t, tree{})) })
	t.Run("ignore comments", func(t *testing.T) { testIgnoring(t, in(t, fixture(t, "shapes"))) })
	t.Run("fix", func(t *testing.T) { testFix(t, in(t, merged(suites(t), fixture(t, "demo").under("demo")))) })
}

const onlyOurs = "--enable-only=ctrlvet"

func testAgreement(t *testing.T, g golangci) {
	want := lines(g.findingsByPackage(t))
	assert.Equal(t, want, g.vet(t, ctrlvet(t), "./..."))
	assert.Equal(t, want, lines(g.issues(t, onlyOurs, "./...")))
	assert.Equal(t, want, lines(g.issues(t, onlyOurs, "./...")), "from its cache")
}

func testReplacedModule(t *testing.T, g golangci) {
	g.write(t, tree{
		"go.mod":     g.read(t, "go.mod") + "\nrequire example.com/kit v0.0.0\n\nreplace example.com/kit => ./kit\n",
		"kit/go.mod": "module example.com/kit\n",
		"kit/kit.go": "package kit\n\nimport \"time\"\n\nfunc Settle() { time.Sleep(time.Minute) }\n",
		"watch.go": `package watch

import (
	"example.com/kit"
	"k8s.io/client-go/tools/cache"
)

func Handler() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(any) { kit.Settle() }}
}
`})
	want := lines(g.findings(t, "./..."))
	require.Len(t, want, 1)
	assert.Equal(t, want, lines(g.issues(t, onlyOurs, "./...")))
}

func testSettings(t *testing.T, g golangci) {
	g.write(t, tree{"strict/strict.go": `package strict

import "k8s.io/client-go/tools/cache"

func Handler(events chan any) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { events <- obj }}
}
`})
	const settings = `{rules: {datapanic: false}, heavyhandler: {strict: true}, exclude: [{path: shapes, rules: [staleretry]}]}`
	got := g.withSettings(t, settings).issues(t, onlyOurs, "./...")
	rules := byShape(got, ruleOf)
	assert.Equal(t, []string{"heavyhandler"}, rules["strict"])
	assert.Equal(t, []string{"staleretry"}, rules["staleretry"])
	assert.NotContains(t, rules, "staleretry_closure")
	assert.NotContains(t, rules, "datapanic")

	g.write(t, tree{".ctrlvet.yaml": settings})
	assert.Equal(t, lines(g.findingsByPackage(t)), lines(got), "the same settings in .ctrlvet.yaml")

	failure := g.withSettings(t, "{rules: {stalretry: false}}").expect(t, 3, g.binary, "run", "--allow-parallel-runners", "./...")
	assert.Contains(t, failure.stderr, "staleretry")
}

func testIgnoring(t *testing.T, g golangci) {
	comments := map[string]string{
		"staleretry_closure.go": "//nolint:ctrlvet // this is known",
		"cachemutation_get.go":  "//ctrlvet:ignore cachemutation this is known",
	}
	var want []finding
	for _, f := range g.findings(t, ".") {
		comment, ok := comments[f.File]
		if !ok {
			want = append(want, f)
			continue
		}
		text := strings.Split(g.read(t, f.File), "\n")
		text[f.Line-1] += " " + comment
		g.write(t, tree{f.File: strings.Join(text, "\n")})
		delete(comments, f.File)
	}
	require.Empty(t, comments)

	// nolintlint would object if the plugin hid the finding before golangci-lint saw it.
	assert.Equal(t, lines(want), lines(g.issues(t, onlyOurs+",nolintlint", ".")))
	assert.Equal(t, lines(want), lines(g.findings(t, ".")))
	assert.Equal(t, lines(want), g.vet(t, ctrlvet(t), "."))
}

func testFix(t *testing.T, g golangci) {
	for _, unsafe := range []bool{false, true} {
		before := g.findings(t, "./...")
		want := slices.DeleteFunc(slices.Clone(before), func(f finding) bool { return f.Fix != nil && (unsafe || !f.Fix.Unsafe) })
		require.Less(t, len(want), len(before), "nothing to fix")

		g.withSettings(t, fmt.Sprintf("{unsafe-fixes: %t}", unsafe)).issues(t, onlyOurs, "--fix", "./...")
		g.expect(t, 0, "go", "build", "./...")
		assert.Equal(t, byShape(want, ruleOf), byShape(g.findings(t, "./..."), ruleOf), "left with unsafe-fixes: %v", unsafe)
	}
}
