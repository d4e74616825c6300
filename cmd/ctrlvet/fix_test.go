package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const podType = `package c

type Pod struct{ Name, Size string }

func (*Pod) GetObjectKind() string      { return "Pod" }
func (*Pod) GetResourceVersion() string { return "" }
func (p *Pod) DeepCopy() *Pod           { return &Pod{p.Name, p.Size} }
`

// renames has a cachemutation finding on line 8, whose fix is unsafe.
const renames = `package c

import "k8s.io/client-go/tools/cache"

func Renames(use func(*Pod)) cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		pod := obj.(*Pod)
		pod.Name = "new"
		use(pod)
	}}
}
`

var renamesFixed = strings.Replace(renames, "obj.(*Pod)", "obj.(*Pod).DeepCopy()", 1)

func newFixable(t *testing.T) project {
	p := newProject(t)
	p.Write("c/pod.go", podType)
	p.Write("c/c.go", renames)
	return p
}

func TestUnsafeFixIsOnlyCounted(t *testing.T) {
	p := newFixable(t)
	for _, args := range [][]string{{"./c"}, {"-fix", "./c"}} {
		o := p.ctrlvet(1, args...)
		assert.Equal(t, []string{"c/c.go:8"}, o.places())
		assert.Equal(t, "ctrlvet: -unsafe-fixes would offer 1 more fix\n", o.stderr)
	}
	p.vet(0, "-fix", "./c")
	assert.Equal(t, renames, p.Read("c/c.go"))
}

func TestFixReportsWhatIsLeft(t *testing.T) {
	p := newFixable(t)
	o := p.ctrlvet(1, "-fix", "-unsafe-fixes", "./a", "./c")
	assert.Equal(t, []string{inA}, o.places())
	assert.Equal(t, "ctrlvet: fixed 1 finding in 1 file\n", o.stderr)
	assert.Equal(t, renamesFixed, p.Read("c/c.go"))
	assert.Equal(t, outcome{}, p.ctrlvet(0, "-fix", "-unsafe-fixes", "./c"))
}

func TestFixKeepsTheFilesSpelling(t *testing.T) {
	p := newFixable(t)
	spell := func(code string) string { return "\uFEFF" + strings.ReplaceAll(code+"var   _=1", "\n", "\r\n") }
	p.Write("c/c.go", spell(renames))
	p.ctrlvet(0, "-fix", "-unsafe-fixes", "./c")
	assert.Equal(t, spell(renamesFixed), p.Read("c/c.go"))
}

func TestDiffWritesNothing(t *testing.T) {
	p := newFixable(t)
	p.Write(".ctrlvet.yaml", "unsafe-fixes: true")
	const added = "\n+\t\tpod := obj.(*Pod).DeepCopy()\n"
	assert.Contains(t, p.ctrlvet(1, "-fix", "-diff", "./c").stdout, added)
	assert.Contains(t, p.vet(1, "-fix", "-diff", "./c").stdout, added)
	assert.Equal(t, renames, p.Read("c/c.go"))

	o := p.ctrlvet(1, "-fix", "-diff", "./a")
	assert.Empty(t, o.stdout)
	assert.Equal(t, []string{inA}, o.places())
}

func TestVetFixesOnlyWhatIsAskedFor(t *testing.T) {
	p := newFixable(t)
	p.Write("d/d.go", "package d\n\nimport _ \"example.com/m/c\"\n")
	p.vet(0, "-fix", "-unsafe-fixes", "./d")
	assert.Equal(t, renames, p.Read("c/c.go"))
	p.vet(0, "-fix", "-unsafe-fixes", "./c")
	assert.Equal(t, renamesFixed, p.Read("c/c.go"))
}

func TestFixLeavesWhatTheBaselineExcuses(t *testing.T) {
	p := newFixable(t)
	p.ctrlvet(0, withBaseline, "-update-baseline")
	p.Write("c/new.go", strings.Replace(renames, "Renames", "Added", 1))
	assert.Equal(t, []string{"c/new.go:8"}, p.ctrlvet(1, withBaseline).places())

	p.ctrlvet(0, withBaseline, "-fix", "-unsafe-fixes")
	assert.Equal(t, renames, p.Read("c/c.go"))
	assert.Contains(t, p.Read("c/new.go"), "DeepCopy")
	assert.Equal(t, outcome{}, p.ctrlvet(0, withBaseline))
}

// parses has a datapanic finding whose fix changes the signature of size.
const parses = `
-- c/size.go --
package c

import "regexp"

func Grow(pod *Pod, use func(int)) error {
	n := size(pod)
	use(n)
	return nil
}

func size(pod *Pod) int {
	pattern := regexp.MustCompile(pod.Size)
	return pattern.NumSubexp()
}
-- c/handler.go --
package c

import (
	"log"

	"k8s.io/client-go/tools/cache"
)

func Grows() cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if err := Grow(obj.(*Pod), nil); err != nil {
			log.Print(err)
		}
	}}
}
`

func TestFixSparesTestsThatTheRunDoesWithout(t *testing.T) {
	for name, c := range map[string]struct{ flag, settings string }{
		"by the flag":     {"-test=false", ""},
		"by the settings": {"-test=true", `exclude: ["**/*_test.go"]`},
	} {
		t.Run(name, func(t *testing.T) {
			p := newFixable(t)
			p.Add(parses)
			p.Write(".ctrlvet.yaml", c.settings)
			p.Write("c/mocks_test.go", "package c\n\nimport _ \"example.com/m/mocks\"\n")
			p.Write("c/size_test.go", "package c\n\nvar _ = size(nil)\n")
			before := p.Read("c/size.go")
			assert.Contains(t, p.ctrlvet(1, "-fix", "-unsafe-fixes", c.flag, "./c").stdout, "would change `size` for size_test.go too")
			assert.Equal(t, before, p.Read("c/size.go"))
			assert.Equal(t, renamesFixed, p.Read("c/c.go"), "no test can see this fix")

			p.Remove("c/size_test.go")
			p.ctrlvet(0, "-fix", "-unsafe-fixes", c.flag, "./c")
		})
	}
}
