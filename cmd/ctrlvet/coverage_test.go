package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// addModule makes dir a module with one finding, in its file m.go.
func (p project) addModule(dir, path string) string {
	up := strings.Repeat("../", strings.Count(dir, "/")+1)
	p.Write(dir+"/go.mod", "module "+path+"\ngo 1.22\nrequire k8s.io/client-go v0.37.2\nreplace k8s.io/client-go => "+up+"_third/client-go\n")
	p.Write(dir+"/m.go", faulty("m", "M"))
	return dir + "/m.go:10"
}

func TestNoPatternChecksEveryModule(t *testing.T) {
	p := newProject(t)
	inAPI, inDeep := p.addModule("api", "example.com/m/api/v2"), p.addModule("api/deep", "deep")
	for _, dir := range []string{"a/testdata/m", ".hidden", "_old", "a/vendor/m"} {
		p.addModule(dir, "skipped")
	}
	p.Write("site/go.mod", "not for Go")
	assert.Equal(t, []string{inA, inDeep, inAPI, inB}, p.ctrlvet(1).places())
	assert.Equal(t, []string{"deep/m.go:10", "m.go:10"}, p.ctrlvet(1, "-C", "api").places())

	o := p.ctrlvet(1, "./...")
	assert.Equal(t, []string{inA, inB}, o.places())
	assert.Contains(t, o.stderr, "leave out the modules in api, api/deep;")

	p.Write(".ctrlvet.yaml", "rules: {heavyhandler: false}")
	p.Write("api/deep/.ctrlvet.yaml", "exclude: [.]")
	assert.Equal(t, []string{inAPI}, p.ctrlvet(1).places(), "each module has its own settings")
}

func TestNoPatternInAWorkspace(t *testing.T) {
	p := newProject(t)
	used, unused := p.addModule("used", "example.com/used"), p.addModule("unused", "example.com/unused")
	p.Write("used/import.go", "package m\n\nimport _ \"example.com/m/a\"\n")
	p.Write("go.work", "go 1.22\nuse (\n.\n./used\n)\n")
	assert.Equal(t, []string{inA, inB, unused, used}, p.ctrlvet(1).places())
	assert.Equal(t, []string{"m.go:10"}, p.ctrlvet(1, "-C", "unused").places())
}

func TestModulesBelowNoModuleShareABaseline(t *testing.T) {
	p := newProject(t)
	p.Remove("go.mod")
	p.addModule("one", "same")
	p.addModule("two", "same")
	assert.Contains(t, p.ctrlvet(1).stderr, "no module holds the Go files in a, b")

	p.Remove("a")
	p.Remove("b")
	p.Write(".ctrlvet.yaml", "baseline: known")
	assert.Contains(t, p.ctrlvet(0, "-update-baseline").stderr, "wrote 2 entries")
	assert.Equal(t, outcome{}, p.ctrlvet(0))
}

func TestPatternKeepsTheEntriesOfNestedModules(t *testing.T) {
	p := newProject(t)
	p.addModule("api", "example.com/m/api/v2")
	p.ctrlvet(0, withBaseline, "-update-baseline")
	whole := p.Read("known")
	p.ctrlvet(0, withBaseline, "-update-baseline", "./...")
	assert.Equal(t, whole, p.Read("known"))
}

func TestFixCoversEveryModule(t *testing.T) {
	p := newFixable(t)
	p.addModule("api", "api")
	p.Write("api/c/pod.go", podType)
	p.Write("api/c/c.go", renames)
	assert.Contains(t, p.ctrlvet(0, "-fix", "-unsafe-fixes", "-cachemutation", "-test=false").stderr, "fixed 2 findings in 2 files")
	assert.Equal(t, renamesFixed, p.Read("api/c/c.go"))
}

func TestReplacedModuleIsRead(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", usesKit)
	assert.Len(t, p.both(1, "./c"), 1)

	p.run(0, "go", "mod", "vendor")
	assert.Len(t, p.both(1, "./c"), 1, "from its copy in vendor")
}

func TestBrokenCodeHidesNoOtherFinding(t *testing.T) {
	for name, c := range map[string]struct {
		files, cause, lost string
		want               []string
	}{
		"type error":       {"-- c/c.go --\npackage c\nvar _ int = \"\"\n", "c/c.go:2:13: cannot use", "not checked: c\n", []string{inA, inB}},
		"missing import":   {"-- c/c.go --\npackage c\nimport _ \"example.com/m/gen\"\n", "example.com/m/gen", "not checked: c\n", []string{inA, inB}},
		"imported body":    {"-- a/bad.go --\npackage a\nfunc f() { g() }\n", "undefined: g", "a broken import does: b\n", []string{inB}},
		"imported type":    {"-- a/bad.go --\npackage a\nvar V Missing\n-- c/c.go --\npackage c\n", "undefined: Missing", "not checked: a, b\n", nil},
		"import of a test": {"-- a/a_test.go --\npackage a\nimport _ \"example.com/m/mocks\"\n", "example.com/m/mocks", "not checked: the tests of a\n", []string{inA, inB}},
		"body of a test":   {"-- a/a_test.go --\npackage a\nfunc f() { g() }\n", "undefined: g", "not checked: the tests of a\n", []string{inA, inB}},
		"external test":    {"-- a/a_test.go --\npackage a_test\nfunc f() { g() }\n", "undefined: g", "not checked: the tests of a\n", []string{inA, inB}},
		"top of a test":    {"-- a/a_test.go --\npackag a\n", "a/a_test.go:1:1", "", []string{inA, inB}},
		"name of a test":   {"-- a/0_test.go --\npackage other\n", "found packages", "", []string{inA, inB}},
		"nested go.mod":    {"-- n/go.mod --\nmodul n\n-- n/n.go --\npackage n\n", "unknown directive", "the module in n was not checked", []string{inA, inB}},
		"nested settings":  {"-- n/go.mod --\nmodule n\n-- n/n.go --\npackage n\n-- n/.ctrlvet.yaml --\nrule: x\n", "n/.ctrlvet.yaml:1", "the module in n", []string{inA, inB}},
		"rule that fails":  {"-- fails/f.go --\npackage fails\n-- a/i.go --\npackage a\nimport _ \"example.com/m/fails\"\n", "planted error", "not checked: fails\n", []string{inA, inB}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Add(c.files)
			o := p.ctrlvet(2)
			assert.Equal(t, c.want, outcome{stdout: o.stdout}.places())
			assert.Contains(t, o.stderr, c.cause)
			assert.Contains(t, o.stderr, c.lost)
			assert.Equal(t, o, p.ctrlvet(2), "from the cache")

			assert.Contains(t, p.ctrlvet(2, withBaseline, "-update-baseline").stderr, c.cause)
			assert.NoFileExists(t, p.Path("known"))
		})
	}
}

func TestBrokenCodeInEveryFormat(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", "package c\n\nvar _ = undefined\n")
	for _, format := range []string{"json", "sarif", "github"} {
		assert.Contains(t, p.ctrlvet(2, "-format", format).stdout, "b/b.go", format)
	}
}

func TestFixBesideBrokenCode(t *testing.T) {
	p := newFixable(t)
	p.Write("c/c_test.go", "package c\n\nvar _ = undefined\n")
	p.ctrlvet(2, "-fix", "-unsafe-fixes")
	assert.Equal(t, renames, p.Read("c/c.go"), "its tests cannot show that the fix is harmless")

	p.Remove("c/c_test.go")
	p.Write("d/d.go", "package d\n\nvar _ = undefined\n")
	assert.Contains(t, p.ctrlvet(2, "-fix", "-unsafe-fixes").stderr, "undefined")
	assert.Equal(t, renamesFixed, p.Read("c/c.go"))
}

func TestExcludedCodeNeedNotLoad(t *testing.T) {
	p := newProject(t)
	p.Add("-- hack/h.go --\npackage hack\nvar V Missing\n-- hack/n/go.mod --\nmodul n\n-- hack/n/n.go --\n-- a/a_test.go --\npackage a\nvar _ Missing\n")
	p.Write(".ctrlvet.yaml", `exclude: [hack, "**/*_test.go"]`)
	assert.Empty(t, p.ctrlvet(1).stderr)

	p.Write("b/hack.go", "package b\n\nimport _ \"example.com/m/hack\"\n")
	assert.Contains(t, p.ctrlvet(2).stderr, "hack/h.go:2:7: undefined: Missing")
}

func TestRunThatChecksNothingFails(t *testing.T) {
	p := newProject(t)
	assert.Contains(t, p.ctrlvet(2, "").stderr, "pattern is empty")

	var off []string
	for _, rule := range analyzers.Rules() {
		off = append(off, "-"+rule.Name+"=false")
	}
	assert.Contains(t, p.ctrlvet(2, off...).stderr, "every rule is off")
	assert.Contains(t, p.ctrlvet(2, append(off, "./...")...).stderr, "every rule is off")
	assert.Contains(t, p.vet(1, append(off, "./...")...).stderr, "every rule is off")

	p.Write(".ctrlvet.yaml", "exclude: [a, b]")
	for _, args := range [][]string{{"-format=sarif"}, {"./..."}, {"a/a.go"}} {
		o := p.ctrlvet(2, args...)
		assert.Contains(t, o.stderr, "nothing was checked")
		assert.Empty(t, o.stdout)
	}
}

func TestFilesThatAreLeftOutAreNamed(t *testing.T) {
	p := newProject(t)
	p.Write("billing/b.go", "//go:build enterprise\n\npackage billing\n")
	p.Write("gen/g.go", "//go:build ignore\n\npackage main\n")
	for _, args := range [][]string{nil, {"./..."}, {"example.com/m/..."}} {
		assert.Equal(t, "ctrlvet: build constraints leave out every file in billing; see -tags, GOOS and GOARCH\n", p.ctrlvet(1, args...).stderr)
	}
	assert.Empty(t, p.ctrlvet(1, "-tags=enterprise").stderr)
	assert.Equal(t, "ctrlvet: no file mentions the build tag premium, so it selects nothing\n", p.ctrlvet(1, "-tags=enterprise,premium").stderr)
}

func TestTagsFromGOFLAGS(t *testing.T) {
	p := newProject(t)
	p.Write("free/f.go", "//go:build !enterprise\n\npackage free\n")
	for _, flags := range []string{"-tags=enterprise,premium", "-tags=old -trimpath '--tags=enterprise premium'"} {
		stderr := p.withEnv("GOFLAGS=" + flags).ctrlvet(1).stderr
		assert.Contains(t, stderr, "no file mentions the build tag premium,")
		assert.Contains(t, stderr, "build constraints leave out every file in free;")
	}
	assert.NotContains(t, p.withEnv("GOFLAGS=-tags=premium").ctrlvet(1, "-tags=enterprise").stderr, "premium")
}

func TestImportedPackageThatWildcardsPassOver(t *testing.T) {
	p := newProject(t)
	p.Write("../elsewhere/s.go", faulty("linked", "S"))
	require.NoError(t, os.Symlink("../elsewhere", p.Path("linked")))
	p.Write("_old/o.go", "package old\n")
	p.Write("_unused/u.go", "package unused\n")
	p.Write("a/import.go", "package a\n\nimport _ \"example.com/m/linked\"\nimport _ \"example.com/m/_old\"\n")
	assert.Contains(t, p.ctrlvet(1).stderr, "imported but not checked: _old, linked;")
	assert.Contains(t, p.ctrlvet(1, "./...").stderr, "imported but not checked: _old, linked;")
	assert.Empty(t, p.ctrlvet(1, "./a/...").stderr)

	p.Write(".ctrlvet.yaml", "exclude: [_old]")
	o := p.ctrlvet(1, "./...", "./linked")
	assert.Equal(t, []string{inA, inB, "linked/s.go:10"}, o.places())
	assert.Empty(t, o.stderr)
}

func TestGeneratedCodeAloneIsNothingToCheck(t *testing.T) {
	p := newProject(t)
	p.addModule("client", "client")
	p.Write("client/m.go", "// Code generated by client-gen. DO NOT EDIT.\n\n"+faulty("m", "M"))
	assert.Contains(t, p.ctrlvet(2, "-C=client").stderr, "nothing was checked")
	assert.Equal(t, outcome{}, p.ctrlvet(0, "-heavyhandler=false"), "beside other code, it is no failure")
}

func TestPatternThatIsNotFoundIsNamed(t *testing.T) {
	p := newProject(t)
	assert.Contains(t, p.ctrlvet(2, "./a", "./nope/...", "./gone").stderr, "not checked: ./gone, ./nope/...\n")
}

func TestCheckoutPathIsNoPattern(t *testing.T) {
	for _, name := range []string{"a...b", "_work", "testdata"} {
		t.Run(name, func(t *testing.T) {
			p := newFixable(t)
			require.NoError(t, os.Rename(p.Dir, p.Path("../"+name)))
			p.Dir = p.Path("../" + name)
			assert.Equal(t, []string{inA}, p.ctrlvet(1, "a/a.go").places())
			assert.Equal(t, []string{inA, inB}, p.ctrlvet(1, "-fix", "-unsafe-fixes", "-test=false").places())
		})
	}
}

const usesC = "package c\n\n// #include <no_such_header.h>\nimport \"C\"\n\nfunc F() { C.f() }\n"

func TestCgoWithoutACompiler(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", usesC)
	p.Write("a/c.go", strings.Replace(usesC, "package c", "package a", 1))
	goCommand, err := exec.LookPath("go")
	require.NoError(t, err)
	path := t.TempDir()
	require.NoError(t, os.Symlink(goCommand, path+"/go"))

	p = p.withEnv("PATH="+path, "CC=", "CGO_ENABLED=")
	o := p.ctrlvet(2)
	assert.Contains(t, o.stderr, "these files were not checked: a/c.go, c/c.go;")
	assert.Equal(t, []string{inA, inB}, o.places())

	p = p.withEnv("CGO_ENABLED=0")
	assert.Empty(t, p.ctrlvet(1).stderr)
}

func TestMissingCHeader(t *testing.T) {
	p := newProject(t)
	p.Write("c/c.go", usesC)
	p.Write("b/c.go", "package b\n\nimport \"example.com/m/c\"\n\nvar _ = c.F\n")
	p = p.withEnv("CGO_ENABLED=1")
	o := p.ctrlvet(2)
	assert.Contains(t, o.stderr, "not checked: c\n")
	assert.Equal(t, []string{inA, inB}, outcome{stdout: o.stdout}.places())
}

func TestDirectoryNamedLikeAnExternalTest(t *testing.T) {
	p := newProject(t)
	p.Write("a/x_test.go", "package a_test\n")
	p.Write("a_test/f.go", faulty("fixtures", "F"))
	assert.Equal(t, []string{inA, "a_test/f.go:10", inB}, p.both(1, "./..."))
}

func TestSettingsFileWithNearlyTheName(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{".ctrlvet.yml", "ctrlvet.yaml", "ctrlvet.yml", ".ctrl-vet.yaml", ".ctrlvet.yaml.txt", ".ctrvet.yaml", ".ctrlvte.yml", ".ctrlvet.yam"} {
		p.Write(name, "")
		assert.Contains(t, p.ctrlvet(2).stderr, name+" is not read; rename it to .ctrlvet.yaml")
		p.Remove(name)
	}
	p.Write("ctrlvet.yaml", "")
	assert.Contains(t, p.vet(1, "./...").stderr, "ctrlvet.yaml is not read")

	p.Add("-- .ctrlvet.yaml --\n-- .ctrlvet.toml --\n-- ctrlvet.json --\n-- ctrlvet.xml --\n-- ctrlnet.yaml --\n-- .ctlptl.yaml --\n-- .ctrlvet.yaml~ --\n")
	assert.Equal(t, "ctrlvet: .ctrlvet.toml is not read; settings belong in .ctrlvet.yaml\nctrlvet: ctrlvet.yaml is not read; settings belong in .ctrlvet.yaml\n", p.ctrlvet(1).stderr)
}
