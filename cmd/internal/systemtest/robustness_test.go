package systemtest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// disguises change a file's bytes but not its syntax, so the fix of a disguised
// file must be, byte for byte, the disguise of the fixed file.
var disguises = map[string]func(text string) string{
	"crlf":      func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"bom":       func(text string) string { return "\uFEFF" + text },
	"buildtags": func(text string) string { return "//go:build special\n\n" + text },
}

// spellings returns the shapes written in other, equivalent ways.
func spellings(t *testing.T, shapes tree) map[string]tree {
	imports, accented := map[string]string{}, map[string]string{}
	for name := range importsOf(t, shapes) {
		imports[name] = "k8s" + name
	}
	for _, name := range freeNames(t, shapes) {
		accented[name] = "é" + name + "名"
	}
	redirected := tree{}
	for name, text := range shapes {
		redirected[name] = strings.Replace(text, "\n)\n", "\n)\n\n//line "+shapeOf(name)+".tmpl:1000", 1)
	}
	return map[string]tree{
		"generics":       madeGeneric(t, shapes),
		"rangefunc":      rangingOverFuncs(t, shapes),
		"labels":         labelled(t, shapes),
		"dotimports":     dotImported(t, shapes, "retry", "apierrors", "resource", "fmt", "cache", "utilruntime"),
		"renamedimports": renamed(t, shapes, imports),
		"shadowedretry":  renamed(t, shapes, map[string]string{"name": "retry", "retry": "again"}),
		"shadowederr":    renamed(t, shapes, map[string]string{"api": "err", "err": "failure"}),
		"shadowedctx":    renamed(t, shapes, map[string]string{"api": "ctx", "ctx": "parent"}),
		"nonascii":       renamed(t, shapes, accented),
		"linedirectives": redirected,
	}
}

func TestSpellingChangesNothing(t *testing.T) {
	t.Parallel()
	shapes := fixture(t, "shapes")
	variants := spellings(t, shapes)
	for name, disguise := range disguises {
		variants[name] = tree{}
		for file, text := range shapes {
			variants[name][file] = disguise(text)
		}
	}
	for name, files := range variants {
		require.NotEqual(t, shapes, files, "%s rewrites nothing", name)
	}
	variants["plain"] = shapes

	trials := try(t, variants, "-tags=special")
	plain := trials["plain"]
	for _, rule := range ruleNames() {
		fixed := false
		for _, f := range plain.found {
			fixed = fixed || f.Rule == rule && plain.after.code(shapeOf(f.File)) != shapes.code(shapeOf(f.File))
		}
		assert.True(t, fixed, "no shape exercises a fix of %s", rule)
	}
	for name, tr := range trials {
		t.Run(name, func(t *testing.T) {
			eachShape(t, func(t *testing.T, shape string) {
				tr.assertVerdict(t, shape)
				tr.assertFixed(t, shape)
				assert.Equal(t, byShape(plain.found, tierOf)[shape], byShape(tr.found, tierOf)[shape], tr.before.code(shape))
				if name == "rangefunc" && shape == "staleretry_loop" {
					// An iterator may yield nothing, so the first read cannot move into the loop.
					assert.Regexp(t, `(?s)api\.Get.*for range.*api\.Update.*api\.Get`, tr.after.code(shape))
				} else {
					assert.Equal(t, plain.effect(shape), tr.effect(shape), "the fix differs: %s", tr.after.code(shape))
				}
				if disguise, ok := disguises[name]; ok {
					assert.Equal(t, disguise(plain.after[shape+".go"]), tr.after[shape+".go"])
				}
			})
		})
	}
}

func TestCgoChangesNoFinding(t *testing.T) {
	t.Parallel()
	if strings.TrimSpace(workdir{}.expect(t, 0, "go", "env", "CGO_ENABLED").stdout) != "1" {
		t.Skip("cgo is off, or there is no C compiler")
	}
	files := rewrite(t, fixture(t, "shapes"), func(s *source) {
		s.insert(s.Name.End(), "\n\n// #include <stdlib.h>\nimport \"C\"")
		s.insert(s.FileEnd, "\nvar _ = C.abs(-1)\n")
	})
	tr := trial{before: files, found: newModule(t, files.under("shapes")).findings(t, "./...")}
	assert.Equal(t, tr.found, within("shapes", tr.found), "a finding names cgo's output, not the source")
	eachShape(t, tr.assertVerdict)
}

// layouts put the files in a module, and return where to run the command on it.
var layouts = map[string]func(t *testing.T, files tree) workdir{
	"spaces": func(t *testing.T, files tree) workdir {
		w := workdir{path: filepath.Join(t.TempDir(), "my projects", "an operator")}
		w.write(t, merged(moduleFiles(t), files))
		return w
	},
	"vendor": func(t *testing.T, files tree) workdir {
		w := newModule(t, files)
		w.expect(t, 0, "go", "mod", "vendor")
		return w
	},
	// The package that the cross-package facts start from is a module of its own.
	"workspace": func(t *testing.T, files tree) workdir {
		w, module := newModule(t, files), moduleFiles(t)
		module["go.mod"] = strings.Replace(module["go.mod"], fixtureModule, fixtureModule+"/crosspackage/store", 1)
		w.write(t, module.under("crosspackage/store"))
		w.expect(t, 0, "go", "work", "init", ".", "crosspackage/store")
		return w
	},
}

func TestLayoutChangesNothing(t *testing.T) {
	t.Parallel()
	files := suites(t)
	// The diff holds every fix, and the JSON every finding.
	outputs := func(t *testing.T, w workdir) (findings, diff string) {
		return w.check(t, "-format=json").stdout, w.check(t, "-fix", "-unsafe-fixes", "-diff").stdout
	}
	wantFindings, wantDiff := outputs(t, newModule(t, files))
	require.Contains(t, wantDiff, "\n+")
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			findings, diff := outputs(t, layout(t, files))
			assert.Equal(t, wantFindings, findings)
			assert.Equal(t, wantDiff, diff)
		})
	}
}

func TestFixSparesOtherBuildConfigurations(t *testing.T) {
	t.Parallel()
	w := newModule(t, tree{"loop.go": fixture(t, "shapes")["unboundedretry_loop.go"]})
	require.Contains(t, w.check(t, "-fix", "-unsafe-fixes", "-diff").stdout, "+\t\"k8s.io/client-go/util/retry\"")

	w.write(t, tree{"other.go": "//go:build other\n\npackage shapes\n\nfunc retry() {}\n"})
	assert.Contains(t, w.expect(t, 1, ctrlvet(t), "-fix", "-unsafe-fixes").stdout, "`retry` for other.go too")
}
