package systemtest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// suites returns the fixtures on which all drivers must agree.
func suites(t testing.TB) tree {
	return merged(fixture(t, "crosspackage").under("crosspackage"), fixture(t, "shapes").under("shapes"))
}

// lines renders findings as go vet prints them, sorted.
func lines(findings []finding) []string {
	var out []string
	for _, f := range findings {
		out = append(out, fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message))
	}
	slices.Sort(out)
	return out
}

func ruleNames() []string {
	var names []string
	for _, rule := range analyzers.Rules() {
		names = append(names, rule.Name)
	}
	return names
}

// vet returns the sorted findings of go vet with the given tool.
func (w workdir) vet(t testing.TB, tool, pattern string) []string {
	t.Helper()
	var out []string
	for line := range strings.Lines(w.expect(t, 1, "go", "vet", "-vettool="+tool, pattern).stderr) {
		// The other lines are package headings and, indented, related positions.
		if position, message, ok := strings.Cut(line, ": "); ok && strings.Contains(position, ".go:") && message[0] != '\t' {
			out = append(out, filepath.ToSlash(position)+": "+strings.TrimSpace(message))
		}
	}
	slices.Sort(out)
	return out
}

func TestFactsCrossPackages(t *testing.T) {
	t.Parallel()
	w := newModule(t, suites(t))
	// Only the top package is named, so the command must fetch the facts itself.
	var got, want []string
	for _, f := range w.findings(t, "./crosspackage") {
		got = append(got, path.Base(f.File)+" "+f.Rule)
	}
	for _, rule := range ruleNames() {
		want = append(want, rule+".go "+rule)
	}
	require.NotEmpty(t, want)
	assert.ElementsMatch(t, want, got)
}

// findingsByPackage returns the command's findings where an analyzer must put them. It
// leaves crosspackage's imports unnamed, or the command would move findings to their cause there.
func (w workdir) findingsByPackage(t *testing.T) []finding {
	others := slices.DeleteFunc(w.findings(t, "./..."), func(f finding) bool { return strings.HasPrefix(f.File, "crosspackage/") })
	return append(others, w.findings(t, "./crosspackage")...)
}

func TestVetAgreesWithCommand(t *testing.T) {
	t.Parallel()
	w := newModule(t, suites(t))
	assert.Equal(t, lines(w.findingsByPackage(t)), w.vet(t, ctrlvet(t), "./..."))
}

// One fix gives the handler a result and another a bare return. Go vet would apply both unchecked.
func TestVetAppliesOneOfTwoFixesToAHandler(t *testing.T) {
	t.Parallel()
	const source = `package p

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

type controller struct {
	nodes typedcore.NodeInterface
	known map[string]bool
}

func (c *controller) handlers() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(any) { clear(c.known) }, DeleteFunc: c.deleted}
}

func (c *controller) deleted(obj any) {
	pod := obj.(*corev1.Pod)
	if _, err := c.nodes.Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{}); err != nil {
		return
	}
	c.known[pod.Name] = true
}
`
	w := newModule(t, tree{"p/p.go": source})
	w.expect(t, 0, "go", "vet", "-fix", "-vettool="+ctrlvet(t), "-unsafe-fixes", "./p")
	assert.NotEqual(t, source, w.read(t, "p/p.go"))
	w.expect(t, 0, "go", "build", "./p")
}
