package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVetCacheHidesNoFinding(t *testing.T) {
	p := newProject(t)
	p.vet(1, "./b")
	assert.Equal(t, []string{inA}, p.vet(1, "./a").places())
	assert.Equal(t, []string{inA, inB}, p.both(1, "./..."))
	assert.Contains(t, p.vet(0, "-json", "./a").stdout, `"heavyhandler": [`)
}

func TestVetShowsEachFindingOnce(t *testing.T) {
	p := newProject(t)
	p.Write("a/a_test.go", "package a\n")
	p.Write("a/x_test.go", "package a_test\n\nimport _ \"example.com/m/b\"\n")
	assert.Equal(t, []string{inA, inB}, p.both(1, "./..."))

	// The cache now holds a silent run of a without its tests.
	p.Remove("a/a_test.go")
	assert.Contains(t, p.vet(1, "./a").places(), inA)
}

func TestVetCacheAndTestsBehindATag(t *testing.T) {
	p := newProject(t)
	p.Write("a/a_test.go", "//go:build slow\n\npackage a\n")
	p.vet(1, "-tags=slow", "./...")
	assert.Equal(t, []string{inA}, p.vet(1, "./a").places())
}

func TestVetCacheAndAModuleFirstSeenAsADependency(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", usesKit)
	p.Write("_third/kit/faulty.go", faulty("kit", "K"))
	p.Write("_third/kit/go.mod", "module example.com/kit\ngo 1.22\nrequire k8s.io/client-go v0.37.2\nreplace k8s.io/client-go => ../client-go\n")
	p.vet(1, "./c")
	p.Dir = p.Path("_third/kit")
	assert.Equal(t, []string{"faulty.go:10"}, p.both(1, "./..."))
}

func TestVetFailsIfEveryFileIsExcluded(t *testing.T) {
	p := newProject(t)
	p.Write(".ctrlvet.yaml", "exclude: [a, b]\n")
	assert.Contains(t, p.vet(1, "./...").stderr, "exclude every Go file")
}

func TestVetLeavesNoTemporaryFile(t *testing.T) {
	p, temp := newProject(t), t.TempDir()
	p.env = append(p.env, "TMPDIR="+temp)
	p.Write("c/c.go", usesKit)
	assert.Equal(t, []string{"c/c.go:9"}, p.vet(1, "./c").places())
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}
