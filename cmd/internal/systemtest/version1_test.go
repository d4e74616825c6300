package systemtest

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// version1 returns a module with testdata/version1, whose text has been rewritten.
func version1(t *testing.T, rewrite func(string) string) workdir {
	files := fixture(t, "version1").under("version1")
	for name, text := range files {
		files[name] = rewrite(text)
	}
	files["baseline"] = workdir{path: checkout}.read(t, "testdata/version1/baseline")
	return newModule(t, files)
}

// unexcused returns the findings of the first rules, other than the causes that version 1 hid.
func (w workdir) unexcused(t *testing.T, args ...string) []finding {
	t.Helper()
	return slices.DeleteFunc(w.findings(t, slices.Concat(firstRules, args, []string{"./..."})...), func(f finding) bool {
		return slices.ContainsFunc(append(f.Steps, step{f.File, f.Line}), func(s step) bool {
			return s.File != "" && strings.Contains(strings.Split(w.read(t, s.File), "\n")[s.Line-1], "// hidden "+f.Rule)
		})
	})
}

// firstRules are those that there were in version 1.
var firstRules = strings.Fields("-staleretry -lostupdate -unboundedretry -retryerror -cachemutation -datapanic -heavyhandler")

func TestVersion1BaselineExcusesExactlyItsFindings(t *testing.T) {
	t.Parallel()
	w := version1(t, func(text string) string { return "\n\n" + text })
	assert.Empty(t, w.unexcused(t, "-baseline=baseline"))

	w.write(t, tree{"pruned": w.read(t, "baseline")})
	assert.Contains(t, w.expect(t, 0, ctrlvet(t), "-baseline=pruned", "-prune-baseline", "./...").stderr, "(0 added, 0 dropped)")
	assert.NotContains(t, w.read(t, "pruned"), `"message"`)

	const panics, quota = "version1/panics/panics.go", "version1/quota/quota.go"
	w.write(t, tree{
		panics: strings.Replace(w.read(t, panics), "return sizes", `return append(sizes, resource.MustParse(pod.Annotations["size"]))`, 1),
		quota:  w.read(t, quota) + `func Added(cm *corev1.ConfigMap) string { return plans.TierOf(cm.Data["plan"]) }`,
	})
	for _, name := range []string{"baseline", "pruned"} {
		added := w.unexcused(t, "-baseline="+name)
		require.Len(t, added, 2, name)
		assert.Contains(t, strings.Split(w.read(t, panics), "\n")[added[0].Line-1], "return append", name)
		assert.Equal(t, quota, added[1].File, name)
	}
}

func TestVersion1BaselineSurvivesEditedLines(t *testing.T) {
	t.Parallel()
	w := version1(t, func(text string) string { return strings.ReplaceAll(text, "// recorded", "// edited") })
	assert.Empty(t, w.unexcused(t, "-baseline=baseline"))
}

func TestVersion1IgnoreCommentsKeepTheirEffect(t *testing.T) {
	t.Parallel()
	recorded, unused := regexp.MustCompile(`// recorded (\w+)`), regexp.MustCompile(`//ctrlvet:ignore.*`)
	w := version1(t, func(text string) string {
		return recorded.ReplaceAllString(unused.ReplaceAllString(text, ""), "//ctrlvet:ignore $1 this is known")
	})
	assert.Empty(t, w.unexcused(t))
}
