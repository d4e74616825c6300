package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// In this chain a handler in top calls a method of low, which it gets from mid.
// It has a finding if the body of Work waits.
const (
	chain = `
-- mid/mid.go --
package mid

import "example.com/m/low"

func Get() low.T { return low.T{} }
-- top/top.go --
package top

import (
	"example.com/m/mid"
	"k8s.io/client-go/tools/cache"
)

func Handlers() cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(any) { mid.Get().Work() }}
}
`
	quick = "_ = retry.RetryOnConflict"
	slow  = "_ = retry.RetryOnConflict(0, nil)"
)

func low(body string) string {
	return "package low\n\nimport \"k8s.io/client-go/util/retry\"\n\ntype T struct{}\n\nfunc (T) Work() { " + body + " }\n"
}

func (p project) withEnv(env ...string) project {
	p.env = slices.Concat(p.env, env)
	return p
}

// analysed runs the command and returns the packages that did not come from the cache.
func (p project) analysed() []string {
	log := p.t.TempDir()
	p.withEnv("CTRLVET_TEST_LOG=" + log).ctrlvet(1)
	names, err := fs.Glob(os.DirFS(log), "*")
	require.NoError(p.t, err)
	return names
}

func TestEditReachesOnlyThePackagesThatDependOnIt(t *testing.T) {
	p := newProject(t)
	p.Add(chain)
	p.Write("low/low.go", low(quick))
	assert.Equal(t, []string{"a", "b", "low", "mid", "top"}, p.analysed())
	assert.Empty(t, p.analysed())

	p.Write("low/low.go", low("// Nothing to do.\n"+quick+"; println()"))
	assert.Equal(t, []string{"low"}, p.analysed())
	p.Write("low/low.go", low(slow))
	assert.Equal(t, []string{"low", "mid", "top"}, p.analysed())
	assert.Len(t, p.withEnv("CTRLVET_CACHE=off").analysed(), 5)
}

// A knob is one thing that a user may change, with the forms that it can take.
// The project starts with the first. An empty form deletes the file.
type knob struct {
	file  string
	forms []string
}

func knobs(p project) []knob {
	top, goMod, kit := p.Read("top/top.go"), p.Read("go.mod"), p.Read("_third/kit/kit.go")
	const ignore = "//ctrlvet:ignore heavyhandler one object only\nfunc "
	return []knob{
		{"low/low.go", []string{low(quick), low(slow), low("\n\n" + slow), low(slow + "; undefined()"), strings.Replace(low(slow), "Work", "Renamed", 1)}},
		{"top/top.go", []string{top, strings.Replace(top, "func ", ignore, 1), "// Moved down.\n" + top}},
		{".ctrlvet.yaml", []string{"", "exclude: [a]", "rules: {heavyhandler: false}", "blocking-calls: [example.com/m/low.T.Work]", "unsafe-fixes: true"}},
		{"go.mod", []string{goMod, strings.Replace(goMod, "_third/kit", "_third/quickkit", 1), strings.Replace(goMod, "go 1.22", "go 1.23", 1)}},
		{"_third/kit/kit.go", []string{kit, "package kit\n\nfunc Save() error { return nil }\n"}},
		{"a/extra.go", []string{"", faulty("a", "Extra"), "//go:build extra\n\n" + faulty("a", "Extra"), "package a\n\nfunc Iterate(f func(func() bool)) {\n\tfor range f {\n\t}\n}\n"}},
		{"a/a_test.go", []string{"", "package a\n", "package a\n\nimport _ \"example.com/m/mocks\"\n"}},
		{"low/x_test.go", []string{"", "package low_test\n\nimport _ \"example.com/m/top\"\n"}},
		{"low/in_test.go", []string{"", "package low\n"}},
		{"b/import.go", []string{p.Read("b/import.go"), "", "package b\n\nimport \"example.com/m/low\"\n\nvar _ low.T\n"}},
		{"c/c.go", []string{usesKit, ""}},
		{"f/f.go", []string{"package c\n", renames}},
		{"b/go.mod", []string{"", "module b\n"}},
	}
}

type edit struct{ file, form string }

func shuffledEdits(random *rand.Rand, knobs []knob) (edits []edit) {
	for _, k := range knobs {
		for _, form := range k.forms[1:] {
			edits = append(edits, edit{k.file, form})
		}
	}
	random.Shuffle(len(edits), reflect.Swapper(edits))
	return edits
}

func (p project) set(file, form string) {
	if form == "" {
		p.Remove(file)
	} else {
		p.Write(file, form)
	}
}

func TestCachedRunEqualsAFreshOne(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := newProject(t)
			p.Add(chain + "-- _third/quickkit/go.mod --\nmodule example.com/kit\n-- _third/quickkit/kit.go --\npackage kit\nfunc Save() error { return nil }\n")
			p.Write("f/pod.go", podType)
			random, all := rand.New(rand.NewPCG(seed, 0)), knobs(p)
			flags := []string{"-tags=", "-tags=extra", "-test=false", "./..."}
			seen := make(map[outcome]bool)
			compare := func(after string) {
				args := []string{"-format=json", flags[random.IntN(len(flags))]}
				exit, fresh := p.withEnv("CTRLVET_CACHE=off").try(p.self(), args...)
				require.Equal(t, fresh, p.ctrlvet(exit, args...), "after %s", after)
				seen[fresh] = true
			}
			// Edits come in pairs on the first forms, as a longer series would soon hide every finding.
			for pair := range slices.Chunk(shuffledEdits(random, all), 2) {
				for _, k := range all {
					p.set(k.file, k.forms[0])
				}
				p.ctrlvet(1, flags[0])
				for _, e := range pair {
					p.set(e.file, e.form)
					compare(fmt.Sprintf("%q", e))
				}
			}
			assert.Greater(t, len(seen), 10, "the edits should matter")
		})
	}
}

func TestUnusableCacheCostsOnlyTime(t *testing.T) {
	p := newProject(t)
	dir := t.TempDir()
	p = p.withEnv("CTRLVET_CACHE=" + dir)
	want := p.ctrlvet(1)
	entries, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, entries)

	for _, name := range entries {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		if strings.HasSuffix(name, "-d") {
			require.NoError(t, os.WriteFile(name, []byte(strings.ReplaceAll(string(text), "a.go", "x.go")), 0o600))
		}
	}
	assert.Equal(t, want, p.ctrlvet(1), "damaged")

	for _, name := range entries { // unlike a mode, this stops root too
		require.NoError(t, os.Remove(name))
		require.NoError(t, os.Mkdir(name, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(name, "file"), nil, 0o600))
	}
	assert.Equal(t, want, p.ctrlvet(1), "no entry can be written")
	assert.Equal(t, want, p.withEnv("CTRLVET_CACHE="+p.Path("go.mod")).ctrlvet(1), "no directory")
}

func TestRunsShareACache(t *testing.T) {
	p := newProject(t)
	outcomes := make([]outcome, 4)
	var runs sync.WaitGroup
	for i := range outcomes {
		runs.Go(func() { _, outcomes[i] = p.try(p.self()) })
	}
	runs.Wait()
	assert.Empty(t, p.analysed())
	assert.Equal(t, slices.Repeat([]outcome{p.ctrlvet(1)}, 4), outcomes)
}

func TestCacheTrimsItself(t *testing.T) {
	p := newProject(t)
	dir := t.TempDir()
	unused, lastWeek := filepath.Join(dir, "00", "00-d"), time.Now().AddDate(0, 0, -7)
	require.NoError(t, os.Mkdir(filepath.Dir(unused), 0o700))
	require.NoError(t, os.WriteFile(unused, nil, 0o600))
	require.NoError(t, os.Chtimes(unused, lastWeek, lastWeek))
	p.withEnv("CTRLVET_CACHE=" + dir).ctrlvet(1)
	assert.NoFileExists(t, unused)
}

func TestCacheSeesAllThatTheGoCommandLists(t *testing.T) {
	for name, c := range map[string]struct {
		args   []string
		change func(project)
	}{
		"package named vendor":   {nil, func(p project) { p.Write("a/vendor/v.go", faulty("vendor", "V")) }},
		"empty vendor directory": {nil, func(p project) { require.NoError(p.t, os.Mkdir(p.Path("vendor"), 0o700)) }},
		"wildcard in testdata":   {[]string{"./a", "./testdata/x/..."}, func(p project) { p.Write("testdata/x/x.go", faulty("x", "X")) }},
		"unreadable directory":   {nil, func(p project) { require.NoError(p.t, os.Mkdir(p.Path("closed"), 0)) }},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Write("testdata/x/README", "")
			p.try(p.self(), c.args...)
			c.change(p)
			exit, fresh := p.withEnv("CTRLVET_CACHE=off").try(p.self(), c.args...)
			assert.Equal(t, fresh, p.ctrlvet(exit, c.args...))
		})
	}
}
