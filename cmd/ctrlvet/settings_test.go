package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEditedSettingsTakeEffect(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", usesKit)
	p.vendorLibraries()
	for _, c := range []struct {
		settings string
		want     []string
	}{
		{"# nothing\n", []string{inA, inB}},
		{"rules: {heavyhandler: false}", nil},
		{"\uFEFFexclude:\r\n  - a\r\n", []string{inB}},
		{"blocking-calls: [example.com/kit.Save]", []string{inA, inB, "c/c.go:9"}},
		{"modules: [example.com/kit]", []string{inA, inB, "c/c.go:9"}},
		{"modules: []", []string{inA, inB}},
	} {
		p.Write(".ctrlvet.yaml", c.settings)
		assert.Equal(t, c.want, p.both(min(len(c.want), 1), "./..."), c.settings)
	}
}

func TestFlagsWinOverSettings(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", `package c

import "k8s.io/client-go/tools/cache"

func Handlers(events chan any) cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { events <- obj }}
}
`)
	p.Write(".ctrlvet.yaml", "rules: {heavyhandler: false}\nheavyhandler: {strict: true}\n")
	assert.Equal(t, []string{"c/c.go:6"}, p.both(1, "-heavyhandler", "./c"))
	assert.Empty(t, p.both(0, "-heavyhandler", "-heavyhandler.strict=false", "./c"))

	p.Remove(".ctrlvet.yaml")
	assert.Equal(t, []string{"c/c.go:6"}, p.both(1, "-heavyhandler.strict", "./c"))
	assert.Empty(t, p.both(0, "-heavyhandler.strict", "-cachemutation", "./c"), "naming a rule turns the others off")
}

func TestFaultySettingsStopTheRun(t *testing.T) {
	p := newProject(t)
	p.Write(".ctrlvet.yaml", "rules:\n  heavyhandlr: false\n")
	const want = `.ctrlvet.yaml:2: unknown rule "heavyhandlr"; did you mean "heavyhandler"?`
	assert.Contains(t, p.ctrlvet(2, "-C", "a").stderr, want)
	assert.Contains(t, p.vet(1, "./...").stderr, want)

	p.Remove(".ctrlvet.yaml")
	p.Write(".ctrlvet.yml", "")
	assert.Contains(t, p.ctrlvet(2).stderr, "rename it to .ctrlvet.yaml")
}

func TestSettingsThatMatchNothing(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", usesKit)
	p.Write("_third/kit/types.go", "package kit\ntype Queue[T any] struct{}\nfunc (*Queue[T]) Put() {}\ntype Client struct{ Queue[int] }\n")
	for settings, want := range map[string]string{
		"modules: [example.com/kit, example.com/kti]":     "lists the module example.com/kti, which go.mod does not mention",
		"exclude: [example.com/m/a]":                      `excludes "example.com/m/a", which matches nothing`,
		"exclude: ['c*.go']":                              `excludes "c*.go", which matches nothing`,
		"blocking-calls: example.com/kit.Safe":            "example.com/kit has no function or method Safe",
		"blocking-calls: example.com/kti.Save":            "go.mod mentions no module",
		"retry-wrappers: kit.Save":                        "write example.com/kit.Save",
		"handler-constructors: example.com/kit.Queue.Put": "write (*example.com/kit.Queue[T]).Put",
		"blocking-calls: example.com/kit.Client.Put":      "write (*example.com/kit.Queue[T]).Put",
	} {
		p.Write(".ctrlvet.yaml", settings)
		stderr := p.ctrlvet(1).stderr
		assert.Contains(t, stderr, want)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
	p.Write(".ctrlvet.yaml", `
exclude: [c, "**/import.go"]
blocking-calls: [example.com/kit.Save, "(example.com/kit.Queue[T]).Put", example.com/kit/unused.Save, net/smtp.SendMail]
`)
	assert.Empty(t, p.ctrlvet(1).stderr)
}

func TestExclusionInAnotherModule(t *testing.T) {
	p := newProject(t)
	p.addModule("sub", "sub")
	const want = "which matches only in another module; exclude it in sub/.ctrlvet.yaml"
	for exclusion, idle := range map[string]bool{
		"sub/m.go": true, "sub/*": true, "{path: sub, rules: [heavyhandler]}": true,
		"sub": false, "sub/**": false, "'**/{m,import}.go'": false,
	} {
		p.Write(".ctrlvet.yaml", "exclude: ["+exclusion+"]")
		assert.Equal(t, idle, strings.Contains(p.ctrlvet(1).stderr, want), exclusion)
	}
	p.Add("-- .ctrlvet.yaml --\nexclude: [sub]\n-- sub/.ctrlvet.yaml --\nunsafe-fixes: true\n")
	assert.Contains(t, p.ctrlvet(1).stderr, want)
}

func TestSettingsFileThatIsNotRead(t *testing.T) {
	p := newProject(t)
	p.Write("a/.ctrlvet.yaml", "")
	assert.Contains(t, p.ctrlvet(1, "-C", "a").stderr, ".ctrlvet.yaml governs no module")
	assert.Contains(t, p.ctrlvet(1).stderr, "a/.ctrlvet.yaml governs no module")
	assert.Empty(t, p.ctrlvet(1, "./b").stderr)

	require.NoError(t, os.Symlink("gone.yaml", p.Path(".ctrlvet.yaml")))
	assert.Contains(t, p.ctrlvet(2).stderr, "gone.yaml, which does not exist")
}

func TestEachModuleOfAWorkspaceHasItsFile(t *testing.T) {
	p := newProject(t)
	p.Add("-- go.work --\ngo 1.22\nuse (\n.\n./other\n)\n-- other/go.mod --\nmodule example.com/other\ngo 1.22\n")
	p.Write("other/o.go", faulty("other", "O"))
	p.Write(".ctrlvet.yaml", "rules: {heavyhandler: false}")
	assert.Equal(t, []string{"other/o.go:10"}, p.both(1, "./...", "./other/..."))
	assert.Contains(t, p.ctrlvet(1, "-heavyhandler", "./...").stderr, "leave out the modules in other;")

	p.Write("other/.ctrlvet.yaml", "exclude: o.go")
	assert.Empty(t, p.both(0, "./...", "./other/..."))
}

func TestIgnoreComments(t *testing.T) {
	p := newProject(t)
	const call = "try))"
	p.Write("a/a.go", strings.Replace(faulty("a", "A"), call, call+" //nolint:ctrlvet", 1))
	p.Write("b/b.go", strings.Replace(faulty("b", "B"), "func B", "//ctrlvet:ignore heavyhandler one object only\nfunc B", 1))
	assert.Empty(t, p.both(0, "./..."))

	p.Write("b/b.go", "package b\n\n//ctrlvet:ignore heavyhandler one object only\nfunc B() {}\n")
	assert.Equal(t, []string{"b/b.go:3"}, p.both(1, "./..."))
	assert.Empty(t, p.both(0, "-heavyhandler=false", "./..."))
}
