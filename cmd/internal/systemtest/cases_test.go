package systemtest

import (
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/cases"
)

// A driver checks packages with the given settings, and returns the findings.
type driver func(t *testing.T, w workdir, settings string, patterns []string) []finding

func TestCasesUnderTheCommand(t *testing.T) {
	t.Parallel()
	runCases(t, func(t *testing.T, w workdir, settings string, patterns []string) []finding {
		w.write(t, tree{".ctrlvet.yaml": settings})
		findings := w.findings(t, patterns...)
		for _, f := range findings {
			assert.NotContains(t, f.Steps, step{}, "%s:%d: a step has no place", f.File, f.Line)
			assert.True(t, f.Fix != nil || f.NoFix != "" || f.Rule == "ignore", "%s:%d: %s does not say why there is no fix", f.File, f.Line, f.Rule)
		}
		return findings
	})
}

func TestCasesUnderVet(t *testing.T) {
	t.Parallel()
	runCases(t, func(t *testing.T, w workdir, settings string, patterns []string) []finding {
		w.write(t, tree{".ctrlvet.yaml": settings})
		return w.vetFindings(t, patterns...)
	})
}

func TestCasesUnderAnalysistest(t *testing.T) {
	t.Parallel()
	for _, set := range joinedSets(t) {
		t.Run(set.Name, func(t *testing.T) {
			settings, err := analyzers.ParseSettings(set.Name, set.Settings)
			require.NoError(t, err)
			rules, err := analyzers.Configure(settings)
			require.NoError(t, err)
			analysistest.Run(t, filepath.Join(checkout, "testdata"), ruleOfFixture(rules), set.Patterns()...)
		})
	}
}

// ruleOfFixture returns an analyzer that reports, in each fixture, what that fixture's rule does.
func ruleOfFixture(rules []*analysis.Analyzer) *analysis.Analyzer {
	run := func(pass *analysis.Pass) (any, error) {
		for _, rule := range rules {
			if strings.HasPrefix(pass.Pkg.Path()+"/", fixtureModule+"/"+rule.Name+"/") {
				for _, r := range pass.ResultOf[rule].([]analyzers.Report) {
					pass.Report(r.Diagnostic)
				}
			}
		}
		return nil, nil
	}
	return &analysis.Analyzer{Name: "fixture", Doc: "run a fixture's own rule", Requires: rules, Run: run}
}

// joinedSets returns the fixtures of all rules in as few sets as will do, since
// most drivers read all the libraries again whenever the settings change.
// The nth set has each rule's nth settings, and the fixtures that ask for them.
func joinedSets(t *testing.T) []cases.Set {
	var joined []cases.Set
	for _, rule := range ruleNames() {
		sets, err := cases.List(filepath.Join(checkout, "testdata"), rule)
		require.NoError(t, err)
		placed := map[string]int{} // by the text of the settings
		for _, set := range sets {
			i, known := placed[string(set.Settings)]
			if !known {
				i = len(placed)
				placed[string(set.Settings)] = i
				if i == len(joined) {
					joined = append(joined, cases.Set{Name: fmt.Sprint("settings", i)})
				}
				joined[i].Settings = append(joined[i].Settings, set.Settings...)
			}
			joined[i].Dirs = append(joined[i].Dirs, set.Dirs...)
		}
	}
	return joined
}

// runCases holds a driver against the want comments of every rule's fixtures.
func runCases(t *testing.T, drive driver) {
	files := tree{}
	for _, rule := range ruleNames() {
		files = merged(files, fixture(t, rule).under(rule))
	}
	w := newModule(t, files)
	for _, set := range joinedSets(t) {
		t.Run(set.Name, func(t *testing.T) {
			wants := readWants(t, files, set)
			require.NotEmpty(t, wants)
			for _, f := range drive(t, w, string(set.Settings), set.Patterns()) {
				// A fixture speaks only of its own rule.
				if strings.HasPrefix(f.File, f.Rule+"/") && slices.Contains(set.Dirs, path.Dir(f.File)) {
					assert.True(t, meet(wants, f), "%s:%d: unexpected finding: %s", f.File, f.Line, f.Message)
				}
			}
			assert.Empty(t, wants.Unmet())
		})
	}
}

func readWants(t *testing.T, files tree, set cases.Set) cases.Wants {
	wants, fset := cases.Wants{}, token.NewFileSet()
	for name, text := range files {
		if slices.Contains(set.Dirs, path.Dir(name)) {
			file, err := parser.ParseFile(fset, name, text, parser.ParseComments)
			require.NoError(t, err)
			rule, _, _ := strings.Cut(name, "/")
			require.NoError(t, wants.Read(rule, name, fset, file))
		}
	}
	return wants
}

// meet takes away the wants of a finding. The command joins those of several
// packages, each of which has its want on its first route.
func meet(wants cases.Wants, f finding) bool {
	met := wants.Meet(cases.Line{File: f.File, Number: f.Line}, f.Message)
	seen := map[string]bool{path.Dir(f.File): true}
	for _, r := range f.Related {
		if dir := path.Dir(r.File); !seen[dir] {
			seen[dir] = true
			met = wants.Meet(cases.Line{File: r.File, Number: r.Line}, r.Message) || met
		}
	}
	return met
}

// vetFindings reads go vet's stream of JSON objects. It lists each finding
// once, although a package may come with and without its tests.
func (w workdir) vetFindings(t *testing.T, patterns ...string) []finding {
	t.Helper()
	o := w.expect(t, 0, "go", append([]string{"vet", "-json", "-vettool=" + ctrlvet(t)}, patterns...)...)
	position := regexp.MustCompile(`^(.*):(\d+):\d+$`)
	var findings []finding
	firstIn := map[string]string{}
	for decoder := json.NewDecoder(strings.NewReader(o.stdout)); ; {
		var byPackage map[string]map[string][]struct{ Posn, Message string }
		if err := decoder.Decode(&byPackage); err != nil {
			require.ErrorIs(t, err, io.EOF)
			return findings
		}
		for pkg, byRule := range byPackage {
			for rule, diagnostics := range byRule {
				for _, d := range diagnostics {
					if first, seen := firstIn[fmt.Sprint(d)]; seen && first != pkg {
						continue
					}
					firstIn[fmt.Sprint(d)] = pkg
					parts := position.FindStringSubmatch(d.Posn)
					file, err := filepath.Rel(w.path, parts[1])
					require.NoError(t, err)
					line, _ := strconv.Atoi(parts[2])
					findings = append(findings, finding{Rule: rule, File: filepath.ToSlash(file), Line: line, Message: d.Message})
				}
			}
		}
	}
}
