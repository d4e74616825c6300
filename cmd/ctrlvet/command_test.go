package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

func TestPackagesAndFlags(t *testing.T) {
	p := newProject(t)
	p.Write("a/a_test.go", "package a\n\nvar _ = undefined\n")
	p.Write("only/only_test.go", "package only_test\n")
	p.Write("b/tagged.go", "//go:build extra\n\n"+faulty("b", "Tagged"))

	assert.Contains(t, p.ctrlvet(2).stderr, "undefined")
	assert.Equal(t, []string{inA, inB}, p.ctrlvet(1, "-test=false").places())
	assert.Equal(t, []string{inB}, p.ctrlvet(1, "./b").places())
	assert.Equal(t, []string{inB, "b/tagged.go:12"}, p.ctrlvet(1, "./b", "-tags", "extra").places())
	assert.Equal(t, []string{"b.go:10"}, p.ctrlvet(1, "-C", "b", ".").places())
	assert.Equal(t, outcome{}, p.ctrlvet(0, "-heavyhandler=false", "./b"))
}

func TestFileIsReadWithItsPackage(t *testing.T) {
	p := newFixable(t)
	p.Write("c/other.go", strings.Replace(renames, "Renames", "Other", 1))
	assert.Equal(t, []string{inA, "c/c.go:8"}, p.ctrlvet(1, "a/a.go", "c/c.go").places())

	p.ctrlvet(0, withBaseline, "-update-baseline")
	whole := p.Read("known")
	assert.Equal(t, outcome{}, p.ctrlvet(0, withBaseline, "c/c.go"))
	p.ctrlvet(0, withBaseline, "-update-baseline", "c/c.go")
	assert.Equal(t, whole, p.Read("known"))

	p.ctrlvet(0, "-fix", "-unsafe-fixes", "c/c.go")
	assert.Equal(t, renamesFixed, p.Read("c/c.go"))
	assert.NotContains(t, p.Read("c/other.go"), "DeepCopy")
}

func TestJSONHasEachFindingOnce(t *testing.T) {
	p := newProject(t)
	p.Write("a/a_test.go", "package a\n")
	p.Write("a/x_test.go", "package a_test\n\nimport _ \"example.com/m/b\"\n")
	type finding struct {
		Rule, File, Function string
		Line                 int
	}
	var document struct{ Findings []finding }
	first := p.ctrlvet(1, "-format=json", "./...", "./a")
	require.NoError(t, json.Unmarshal([]byte(first.stdout), &document))
	assert.Equal(t, []finding{{"heavyhandler", "a/a.go", "A", 10}, {"heavyhandler", "b/b.go", "B", 10}}, document.Findings)
	assert.Equal(t, first, p.ctrlvet(1, "-format=json", "./...", "./a"))
}

func TestDependencyThatIsNamedIsAnalysed(t *testing.T) {
	p := newProject(t)
	p.Write("_third/kit/faulty.go", faulty("kit", "K"))
	assert.Equal(t, []string{"_third/kit/faulty.go:10"}, p.ctrlvet(1, "example.com/kit").places())
	assert.Contains(t, p.vet(1, "example.com/kit").stderr, "example.com/kit is a dependency")
	assert.Contains(t, p.vet(1, "unicode/utf16").stderr, "unicode/utf16 is a dependency")
}

func TestMisuse(t *testing.T) {
	p := newProject(t)
	for args, want := range map[string]string{
		"-nonsense":                          "flag provided but not defined: -nonsense",
		"-format=xml":                        `unknown format "xml"`,
		"-diff":                              "-diff needs -fix",
		"-fix -diff -format=json":            "cannot go with -format=json",
		"-update-baseline":                   "needs -baseline",
		"-baseline=":                         "needs a file name",
		"-update-baseline -baseline ./...":   "needs a file name",
		"-baseline -update-baseline":         "needs a file name",
		"-baseline b -update-baseline -fix":  "cannot go with -fix",
		"lsp ./...":                          "lsp takes no packages",
		"-C nowhere":                         "no such directory",
		"./nowhere/...":                      "nowhere",
		"explain nonsense":                   `unknown rule "nonsense"`,
		"-format=json example.com/m/nowhere": "example.com/m/nowhere",
	} {
		o := p.ctrlvet(2, strings.Fields(args)...)
		assert.Contains(t, o.stderr, want)
		assert.Empty(t, o.stdout)
	}
}

func TestHelp(t *testing.T) {
	p := newProject(t)
	usage := strings.Split(p.ctrlvet(0, "-h").stdout, "\n")
	assert.LessOrEqual(t, len(usage), 30)
	for _, line := range usage {
		assert.LessOrEqual(t, len(line), 80)
	}
	assert.Regexp(t, `^ctrlvet \S+ \(.*go1`, p.ctrlvet(0, "-version").stdout)
	assert.Equal(t, p.ctrlvet(0, "-version"), p.ctrlvet(0, "version"))

	index := p.ctrlvet(0, "explain").stdout
	for _, rule := range analyzers.Rules() {
		assert.Regexp(t, `(?m)^`+rule.Name+` +reports `, index)
		assert.Regexp(t, `(?s)^`+rule.Name+` reports .*\n# `, p.ctrlvet(0, "explain", rule.Name).stdout)
	}
}

func TestInternalFailureFailsEveryRun(t *testing.T) {
	p := newProject(t)
	for name, want := range map[string]string{
		"panics": "internal failure of staleretry in package example.com/m/panics: planted",
		"fails":  "staleretry could not finish package example.com/m/fails: planted",
	} {
		p.Write(name+"/p.go", "package "+name+"\n")
		assert.Contains(t, p.ctrlvet(2, "./"+name).stderr, want)
		for _, flag := range []string{"-json=false", "-json=false", "-json", "-json"} {
			assert.Contains(t, p.vet(1, flag, "./"+name).stderr, want)
		}
	}
}
