package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const withBaseline = "-baseline=known"

func TestBaselineFailsOnlyOnNewFindings(t *testing.T) {
	p := newProject(t)
	assert.Contains(t, p.ctrlvet(0, withBaseline, "-update-baseline").stderr, "wrote 2 entries")
	assert.Equal(t, outcome{}, p.ctrlvet(0, withBaseline))

	p.Remove("a/a.go")
	p.Write("a/renamed.go", "\n\n"+faulty("a", "A"))
	assert.Equal(t, outcome{}, p.ctrlvet(0, withBaseline))

	const second = "\t_ = cache.ResourceEventHandlerFuncs{AddFunc: func(any) { log(retry.RetryOnConflict(1, try)) }}\n"
	p.Write("a/renamed.go", strings.Replace(faulty("a", "A"), "\treturn", second+"\treturn", 1))
	assert.Equal(t, []string{"a/renamed.go:9"}, p.ctrlvet(1, withBaseline).places())
}

func TestBaselineEntriesThatNoLongerMatch(t *testing.T) {
	p := newProject(t)
	p.ctrlvet(0, withBaseline, "-update-baseline")
	p.Write("a/a.go", "package a\n")
	p.Remove("b")
	stale := p.ctrlvet(0, withBaseline).stderr
	assert.Contains(t, stale, "2 baseline entries no longer match")
	assert.Contains(t, stale, "example.com/m/a: A: ")

	p.ctrlvet(0, withBaseline, "-update-baseline")
	assert.NotContains(t, p.Read("known"), "example.com")
	assert.Equal(t, outcome{}, p.ctrlvet(0, withBaseline))
}

func TestPartialRunKeepsOtherEntries(t *testing.T) {
	p := newProject(t)
	p.Write("a/tagged.go", "//go:build extra\n\n"+faulty("a", "Tagged"))
	p.ctrlvet(0, withBaseline, "-update-baseline", "-tags=extra")
	whole := p.Read("known")
	for _, part := range []string{"./b", "./a", "-heavyhandler=false"} {
		assert.Equal(t, outcome{}, p.ctrlvet(0, withBaseline, part), part)
		p.ctrlvet(0, withBaseline, "-update-baseline", part)
		assert.Equal(t, whole, p.Read("known"), part)
	}
}

func TestBaselineIsNeverLost(t *testing.T) {
	p := newProject(t)
	assert.Contains(t, p.ctrlvet(2, withBaseline).stderr, "create it with -update-baseline")

	p.ctrlvet(0, withBaseline, "-update-baseline")
	whole := p.Read("known")
	p.Write("b/b.go", "package b\n\nvar _ = undefined\n")
	p.ctrlvet(2, withBaseline, "-update-baseline")
	assert.Equal(t, whole, p.Read("known"))

	damaged := whole[:len(whole)-9]
	p.Write("known", damaged)
	assert.Contains(t, p.ctrlvet(2, withBaseline, "./a").stderr, "known:3: ")
	p.ctrlvet(2, withBaseline, "-update-baseline", "./a")
	assert.Equal(t, damaged, p.Read("known"))
}

func TestPruningNeverAddsAnEntry(t *testing.T) {
	p := newProject(t)
	p.ctrlvet(0, withBaseline, "-update-baseline")
	p.Write("a/a.go", faulty("a", "Added"))
	assert.Contains(t, p.ctrlvet(0, withBaseline, "-prune-baseline").stderr, "wrote 1 entry to known (0 added, 1 dropped)")

	o := p.ctrlvet(1, withBaseline)
	assert.Equal(t, []string{inA}, o.places())
	assert.Empty(t, o.stderr)
	assert.Contains(t, p.ctrlvet(2, "-baseline=none", "-prune-baseline").stderr, "does not exist")
}
