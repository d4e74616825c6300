package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEditedSettingsTakeEffect(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", usesKit)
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

func TestModuleThatIsNotRequired(t *testing.T) {
	p := newProject(t)
	p.Write(".ctrlvet.yaml", "modules: [example.com/kit, example.com/kti]")
	assert.Equal(t, "ctrlvet: .ctrlvet.yaml lists the module example.com/kti, which go.mod does not mention\n", p.ctrlvet(1).stderr)
}

func TestEachModuleOfAWorkspaceHasItsFile(t *testing.T) {
	p := newProject(t)
	p.Add("-- go.work --\ngo 1.22\nuse (\n.\n./other\n)\n-- other/go.mod --\nmodule example.com/other\ngo 1.22\n")
	p.Write("other/o.go", faulty("other", "O"))
	p.Write(".ctrlvet.yaml", "rules: {heavyhandler: false}")
	assert.Equal(t, []string{"other/o.go:10"}, p.both(1, "./...", "./other/..."))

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
