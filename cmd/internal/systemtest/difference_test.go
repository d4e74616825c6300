package systemtest

import (
	"bytes"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/ast/astutil"
)

var slot = regexp.MustCompile(`\$\w+`)

// generate returns a random controller of a family.
func (f family) generate(t *testing.T, name string, random *rand.Rand) string {
	given := map[string][]string{"type": {name}, "body": {f.text}}
	client := clients[random.IntN(len(clients))]
	text := controllerText
	for slot.MatchString(text) {
		text = slot.ReplaceAllStringFunc(text, func(slot string) string {
			choices := slices.Concat(given[slot[1:]], client[slot[1:]], fragments[slot[1:]])
			return choices[random.IntN(len(choices))]
		})
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", text, 0)
	require.NoError(t, err, text)
	for _, spec := range slices.Clone(file.Imports) {
		if path, _ := strconv.Unquote(spec.Path.Value); !astutil.UsesImport(file, path) && (path != "k8s.io/klog/v2" || !strings.Contains(text, "klog.V")) {
			astutil.DeleteNamedImport(fset, file, strings.TrimPrefix(spec.Name.String(), "<nil>"), path)
		}
	}
	var out bytes.Buffer
	require.NoError(t, format.Node(&out, fset, file))
	return out.String()
}

// TestFixesByDifference generates controllers with one bug each, fixes them, and
// runs the versions against a scripted server; see testdata/difference/world.
func TestFixesByDifference(t *testing.T) {
	t.Parallel()
	const perSeed = 6 // controllers of each family
	controllers, familyOf := tree{"helpers.go": helpersText}, map[string]family{}
	kinds := slices.Concat(families, traps)
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		for i := range perSeed * len(kinds) {
			name, f := fmt.Sprintf("S%dC%d", seed, i), kinds[i%len(kinds)]
			controllers[name+".go"], familyOf[name] = f.generate(t, name, random), f
		}
	}
	w := newModule(t, merged(fixture(t, "difference"), controllers.under("before"), controllers.under("safe"), controllers.under("all")))
	w.check(t, "-fix", "./safe")
	w.check(t, "-fix", "-unsafe-fixes", "./all")
	safe, all := w.sources(t, "safe"), w.sources(t, "all")

	var tests strings.Builder
	safeFixes := map[string]int{}
	for _, file := range controllers.names() {
		name := strings.TrimSuffix(file, ".go")
		f := familyOf[name]
		if safe[file] != controllers[file] {
			safeFixes[f.rule]++
			fmt.Fprintf(&tests, "func TestSafe%[1]s(t *testing.T) { world.Safe(t, world.%[2]s, before.Run%[1]s, safe.Run%[1]s) }\n", name, f.bug)
		}
		if all[file] != safe[file] && f.bug == "OnConflict" && !slices.Contains(traps, f) {
			fmt.Fprintf(&tests, "func TestUnsafe%[1]s(t *testing.T) { world.Works(t, all.Run%[1]s) }\n", name)
		}
	}
	for _, f := range families {
		assert.NotZero(t, safeFixes[f.rule], "no controller got a safe fix from %s", f.rule)
	}
	w.write(t, tree{"difference_test.go": differenceHeader + tests.String()})
	o := w.run(t, "go", "test", "-vet=off", "-timeout=5m", "-ldflags=-s -w", ".")
	for _, failed := range regexp.MustCompile(`--- FAIL: Test(Safe|Unsafe)(\w+)`).FindAllStringSubmatch(o.stdout, 6) {
		fixed := map[string]tree{"Safe": safe, "Unsafe": all}[failed[1]]
		t.Logf("%s was\n%s\nand became\n%s", failed[2], body(controllers[failed[2]+".go"]), body(fixed[failed[2]+".go"]))
	}
	assert.Zero(t, o.exit, "%s", o)
	t.Logf("safe fixes: %v", safeFixes)
}

func body(controller string) string {
	_, text, _ := strings.Cut(controller, "return reconcile.Result{}, c.run(ctx)\n}\n")
	return text
}

const differenceHeader = `package difference

import (
	"testing"

	all "example.com/testdata/all"
	before "example.com/testdata/before"
	safe "example.com/testdata/safe"
	"example.com/testdata/world"
)

`
