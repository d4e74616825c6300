package load

import (
	"cmp"
	"go/token"
	"go/types"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/testtree"
)

const module = `
-- go.mod --
module example.com/m
go 1.22
require example.com/lib v1.0.0
-- vendor/modules.txt --
# example.com/lib v1.0.0
## explicit; go 1.22
example.com/lib
-- vendor/example.com/lib/lib.go --
package lib
func F() {}
-- a/a.go --
package a
import "example.com/lib"
func A() { lib.F() }
-- a/a_test.go --
package a
-- a/x_test.go --
package a_test
import _ "example.com/m/b"
-- b/b.go --
package b
import "example.com/m/a"
func B() { a.A() }
-- b/tagged.go --
//go:build broken

package b
var _ int = "text"
`

// read type-checks the program, and returns the packages that are read in full.
func read(p *Program) (units []*Unit, err error) {
	fset, checked := token.NewFileSet(), make(map[*Package]*types.Package)
	var typesOf Imported
	typesOf = func(pkg *Package) *types.Package {
		if err = cmp.Or(err, p.ListError(pkg)); err != nil || checked[pkg] != nil {
			return checked[pkg]
		}
		if pkg.Full {
			unit, failure := p.Read(pkg, fset, typesOf)
			if err = cmp.Or(err, failure); err == nil {
				units, checked[pkg] = append(units, unit), unit.Types
			}
			return checked[pkg]
		}
		outline, failure := p.Outline(pkg, fset)
		if failure == nil {
			outline.DropUnusedImports()
			checked[pkg], failure = outline.Check(typesOf)
		}
		err = cmp.Or(err, failure)
		return checked[pkg]
	}
	for _, root := range p.Roots {
		typesOf(root)
	}
	return units, err
}

// visited loads a program and returns the IDs of the packages that are read in full, roots marked.
func visited(options Options) ([]string, error) {
	p, err := List(options)
	if err != nil {
		return nil, err
	}
	units, err := read(p)
	var ids []string
	for _, u := range units {
		id := strings.ReplaceAll(u.ID, "example.com/", "")
		if slices.Contains(p.Roots, u.Package) {
			id += " root"
		}
		ids = append(ids, id)
	}
	return ids, err
}

func TestWhatIsRead(t *testing.T) {
	tree := testtree.New(t, module)
	for _, c := range []struct {
		options Options
		want    []string
	}{
		{Options{Patterns: []string{"./b"}}, []string{"m/a", "m/b root"}},
		{Options{Patterns: []string{"./b"}, Modules: []string{"example.com/lib"}}, []string{"lib", "m/a", "m/b root"}},
		{Options{Patterns: []string{"example.com/lib", "unicode/utf8"}}, []string{"lib root", "unicode/utf8 root"}},
		{Options{Patterns: []string{"b/b.go"}}, []string{"m/a", "m/b root"}},
		{Options{Patterns: []string{"./..."}, Tests: true}, []string{"m/a", "m/b root", "m/a [m/a.test] root", "m/b [m/a.test]", "m/a_test [m/a.test] root"}},
	} {
		c.options.Dir = tree.Dir
		got, err := visited(c.options)
		require.NoError(t, err)
		assert.ElementsMatch(t, c.want, got, "%+v", c.options)
	}
}

func TestFailuresNameTheCause(t *testing.T) {
	for name, c := range map[string]struct {
		files, tags, want string
		patterns          []string
	}{
		"type error":        {tags: "broken", want: `tagged.go:4:13: cannot use "text"`},
		"syntax error":      {files: "-- a/bad.go --\npackage a\nfunc f() { if }\n", want: "bad.go:2:15: "},
		"error in import":   {files: "-- a/bad.go --\npackage a\nfunc f() { g() }\n", patterns: []string{"./b"}, want: "undefined: g"},
		"error in library":  {files: "-- vendor/example.com/lib/bad.go --\npackage lib\nvar V Missing\n", want: "undefined: Missing"},
		"missing import":    {files: "-- a/bad.go --\npackage a\nimport _ \"example.com/m/none\"\n", want: "example.com/m/none"},
		"import cycle":      {files: "-- a/bad.go --\npackage a\nimport _ \"example.com/m/b\"\n", want: "import cycle"},
		"newer language":    {files: "-- a/bad.go --\npackage a\nvar _ = new(1)\n", want: "requires go1.26"},
		"no directory":      {patterns: []string{"./none"}, want: "none"},
		"empty wildcard":    {files: "-- docs/a.txt --\n", patterns: []string{"./docs/..."}, want: "./docs/... matched no packages"},
		"one of several":    {files: "-- docs/a.txt --\n", patterns: []string{"./a", "./docs/..."}, want: "./docs/... matched no packages"},
		"without ./":        {patterns: []string{"a"}, want: "write ./a"},
		"also in std":       {files: "-- internal/i.go --\npackage i\n", patterns: []string{"internal/..."}, want: "write ./internal/..."},
		"also in cmd":       {files: "-- cmd/gofmt/m.go --\npackage main\n", patterns: []string{"cmd/gofmt"}, want: "write ./cmd/gofmt"},
		"no tools":          {patterns: []string{"./a", "tool"}, want: "tool matched no packages"},
		"file behind a tag": {patterns: []string{"b/tagged.go"}, want: "tagged.go is left out"},
		"file and package":  {patterns: []string{"b/b.go", "./a"}, want: "found no Go file ./a"},
		"damaged go.mod":    {files: "-- go.mod --\nmodul m\n", want: "unknown directive: modul"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOPROXY", "off")
			tree := testtree.New(t, module+c.files)
			if c.patterns == nil {
				c.patterns = []string{"./..."}
			}
			_, err := visited(Options{Dir: tree.Dir, Patterns: c.patterns, Tags: c.tags})
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestImportPathThatIsAlsoADirectory(t *testing.T) {
	tree := testtree.New(t, "-- go.mod --\nmodule op\n-- op/op.go --\npackage op\n")
	got, err := visited(Options{Dir: tree.Dir, Patterns: []string{"op/..."}})
	require.NoError(t, err)
	assert.Equal(t, []string{"op/op root"}, got)
}

func TestWithoutTheGoCommand(t *testing.T) {
	t.Setenv("PATH", "")
	_, err := visited(Options{Dir: t.TempDir(), Patterns: []string{"./..."}})
	assert.ErrorContains(t, err, "the go command is needed")
}

func TestOutsideAModule(t *testing.T) {
	_, err := visited(Options{Dir: testtree.New(t, "-- a.go --\npackage a\n").Dir, Patterns: []string{"./..."}})
	assert.ErrorContains(t, err, "main module")
}

func needCgo(t *testing.T) {
	t.Helper()
	if out, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); strings.TrimSpace(string(out)) != "1" {
		t.Skip("needs a C compiler")
	}
}

func TestCgoExpressionsHaveTypes(t *testing.T) {
	needCgo(t)
	tree := testtree.New(t, `
-- go.mod --
module example.com/m
-- m.go --
package m

// static int one() { return 1; }
import "C"

func One() int32 { n := C.one(); return int32(n) }
-- m_test.go --
package m
var _ = One()
`)
	p, err := List(Options{Dir: tree.Dir, Patterns: []string{"."}, Tests: true})
	require.NoError(t, err)
	var n types.Object
	units, err := read(p)
	require.NoError(t, err)
	for _, u := range units {
		for id, obj := range u.Info.Defs {
			if id.Name == "n" && obj.Parent() == u.Types.Scope().Lookup("One").(*types.Func).Scope() {
				n = obj
			}
		}
	}
	require.NotNil(t, n)
	assert.Equal(t, types.Typ[types.Int32], n.Type().Underlying())
}

func TestCCodeOfDependenciesIsNotCompiled(t *testing.T) {
	needCgo(t)
	tree := testtree.New(t, `
-- go.mod --
module example.com/m
go 1.22
require example.com/lib v1.0.0
-- vendor/modules.txt --
# example.com/lib v1.0.0
## explicit; go 1.22
example.com/lib
-- vendor/example.com/lib/lib.go --
package lib

// #include "header_that_is_not_installed.h"
import "C"

func F() { C.f() }
-- plain/plain.go --
package plain
import "example.com/lib"
func Plain() { lib.F() }
-- own/own.go --
package own

// static int one() { return 1; }
import "C"
import "example.com/lib"

func One() int32 { lib.F(); return int32(C.one()) }
`)
	ids, err := visited(Options{Dir: tree.Dir, Patterns: []string{"./..."}})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"m/own root", "m/plain root"}, ids)
}

func TestSizesFollowGOARCH(t *testing.T) {
	tree := testtree.New(t, `
-- go.mod --
module example.com/m
-- m.go --
package m
const large int = 1 << 40
`)
	t.Setenv("GOOS", "linux")
	t.Setenv("GOARCH", "arm64")
	_, err := visited(Options{Dir: tree.Dir, Patterns: []string{"."}})
	require.NoError(t, err)

	t.Setenv("GOARCH", "386")
	_, err = visited(Options{Dir: tree.Dir, Patterns: []string{"."}})
	assert.ErrorContains(t, err, "overflows")
}

func TestOlderThan(t *testing.T) {
	require.NoError(t, OlderThan(runtime.Version()))
	require.NoError(t, OlderThan("go1.12"))
	require.NoError(t, OlderThan(""))
	assert.ErrorContains(t, OlderThan("go1.999.2 X:experiment"), "is older than the code it was given, which uses go1.999")
}

func TestOutlineKeepsTypesAndDropsImports(t *testing.T) {
	tree := testtree.New(t, `
-- go.mod --
module example.com/m
go 1.22
-- m.go --
package m

import (
	"bytes"
	"errors"
	"io"
	. "math"
	_ "net"
	"os"
	"sort"
	text "strings"
)

var (
	Table   = map[string]error{"a": os.ErrExist}
	Counted = [...]int{1, 2, 3}
	Typed   io.Reader = text.NewReader("")
	Func    = func() *bytes.Buffer { sort.Ints(nil); return nil }
	Err     = errors.New("")
	Ratio   = Pi
	_       = os.Args
)
`)
	p, err := List(Options{Dir: tree.Dir, Patterns: []string{"."}})
	require.NoError(t, err)
	outline, err := p.Outline(p.Roots[0], token.NewFileSet())
	require.NoError(t, err)
	var used []string
	for _, pkg := range outline.DropUnusedImports() {
		used = append(used, pkg.Path)
	}
	assert.Equal(t, []string{"bytes", "errors", "io", "math"}, used)

	units, err := read(p)
	require.NoError(t, err)
	whole := units[0].Types
	declared, err := outline.Check(func(pkg *Package) *types.Package {
		return whole.Imports()[slices.IndexFunc(whole.Imports(), func(i *types.Package) bool { return i.Path() == pkg.Path })]
	})
	require.NoError(t, err)
	for _, name := range whole.Scope().Names() {
		assert.Equal(t, whole.Scope().Lookup(name).String(), declared.Scope().Lookup(name).String())
	}
}

func TestListingIsCachedUntilAnImportChanges(t *testing.T) {
	t.Setenv("CTRLVET_CACHE", t.TempDir())
	tree := testtree.New(t, module)
	p, err := List(Options{Dir: tree.Dir, Patterns: []string{"./..."}, Cache: cache.Open(), Trees: []string{tree.Dir}})
	require.NoError(t, err)
	cached := func() bool {
		key, _ := p.listingKey(p.options.Patterns, new(sources))
		return cache.Get[listing](p.options.Cache, key) != nil
	}
	tree.Write("b/b.go", tree.Read("b/b.go")+"func Added() {}\n")
	assert.True(t, cached())
	tree.Write("vendor/example.com/lib/lib.go", "package lib\nimport _ \"os\"\n")
	assert.False(t, cached())
}
