package systemtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A plot is one bug in the code around it. In its text, $name stands for any of the
// choices of that name, its own or else the common ones. The first choices make the textbook form.
type plot struct {
	rule, text string
	choices    map[string][]string
}

var blank = regexp.MustCompile(`\$\w+`)

// fill returns a controller of the plot, which is called Ctl. Choose picks among the n choices of a name.
func (p plot) fill(choose func(name string, n int) int) string {
	text := strings.Replace(plotText, "$body", p.text, 1)
	for strings.Contains(text, "$") {
		text = blank.ReplaceAllStringFunc(text, func(b string) string {
			choices := p.choicesOf(b[1:])
			return choices[choose(b[1:], len(choices))]
		})
	}
	return text
}

func (p plot) choicesOf(name string) []string {
	if own, ok := p.choices[name]; ok {
		return own
	}
	return commonChoices[name]
}

// variants returns the textbook form, each form that departs from it in one choice, and some that do in several.
func (p plot) variants(random *rand.Rand, some int) []func(string, int) int {
	all := []func(string, int) int{func(string, int) int { return 0 }}
	counts := map[string]int{}
	p.fill(func(name string, n int) int { counts[name] = n; return 0 })
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		for i := 1; i < counts[name]; i++ {
			all = append(all, func(asked string, _ int) int { return map[string]int{name: i}[asked] })
		}
	}
	for range some {
		all = append(all, func(_ string, n int) int { return random.IntN(3) / 2 * random.IntN(n) })
	}
	return all
}

// TestSafeFixesInSurroundings puts each bug among code that a fix might disturb,
// and runs the safe fixes against a scripted server; see world.Keeps.
func TestSafeFixesInSurroundings(t *testing.T) {
	t.Parallel()
	controllers, ruleOf, textbook := tree{}, map[string]string{}, []string{}
	for i, p := range plots {
		textbook = append(textbook, fmt.Sprintf("P%dV0.go", i))
		seen := map[string]bool{}
		for j, choose := range p.variants(rand.New(rand.NewPCG(uint64(i), 0)), 2*int(*seeds)) {
			if text, name := p.fill(choose), fmt.Sprintf("P%dV%d", i, j); !seen[text] {
				seen[text], controllers[name+".go"], ruleOf[name+".go"] = true, strings.ReplaceAll(text, "Ctl", name), p.rule
			}
		}
	}
	// Each rule has a package of its own, so that no other rule's fix comes first.
	w, tests, safeFixes := newModule(t, fixture(t, "difference")), map[string]string{}, map[string]int{}
	for file, text := range controllers {
		w.write(t, tree{ruleOf[file] + "/" + file: text})
	}
	for _, rule := range slices.Compact(slices.Sorted(maps.Values(ruleOf))) {
		w.check(t, "-"+rule, "-fix", "./"+rule)
		for file, fixed := range w.sources(t, rule) {
			if fixed == controllers[file] {
				assert.NotContains(t, textbook, file, "no safe fix for\n%s", plotBody(fixed))
				continue
			}
			safeFixes[rule]++
			w.write(t, tree{"before/" + file: controllers[file], "safe/" + file: fixed})
			tests[file] = fmt.Sprintf("func Test%[1]s(t *testing.T) { world.Keeps(t, %[2]q, before.Start%[1]s, safe.Start%[1]s) }\n", strings.TrimSuffix(file, ".go"), rule)
		}
		require.NoError(t, os.RemoveAll(filepath.Join(w.path, rule)))
	}
	w.write(t, tree{"keeps_test.go": keepsHeader + strings.Join(slices.Sorted(maps.Values(tests)), "")})
	o := w.run(t, "go", "test", "-vet=off", "-timeout=1m", "-gcflags=-N -l", "-ldflags=-s -w", ".")
	wrong := regexp.MustCompile(`--- FAIL: Test(\w+).*\n((?: .*\n)*)`).FindAllStringSubmatch(o.stdout, -1)
	for _, failed := range wrong {
		t.Errorf("%s's fix of %s is wrong:\n%s%s", ruleOf[failed[1]+".go"], failed[1], failed[2], plotBody(w.read(t, "safe/"+failed[1]+".go")))
	}
	if len(wrong) == 0 {
		assert.Zero(t, o.exit, "%s", o)
	}
	t.Logf("%d controllers, %d safe fixes %v, %d wrong", len(controllers), len(tests), safeFixes, len(wrong))
}

func plotBody(controller string) string {
	_, text, _ := strings.Cut(controller, "// The plot.\n")
	return text
}

const keepsHeader = `package difference

import (
	"testing"

	before "example.com/testdata/before"
	safe "example.com/testdata/safe"
	"example.com/testdata/world"
)

`
