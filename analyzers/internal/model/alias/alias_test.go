package alias

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/summary"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

func TestFacts(t *testing.T) {
	graph, err := checker.Analyze([]*analysis.Analyzer{Analyzer}, ruletest.Load(t, "./cachemutation/library"), nil)
	require.NoError(t, err)
	require.Len(t, graph.Roots, 1)
	require.NoError(t, graph.Roots[0].Err)

	facts := map[string]string{}
	for _, f := range graph.Roots[0].AllObjectFacts() {
		// Under go vet, importers get only what survives encoding.
		var encoded bytes.Buffer
		var decoded summary.Fact[effects]
		require.NoError(t, gob.NewEncoder(&encoded).Encode(f.Fact))
		require.NoError(t, gob.NewDecoder(&encoded).Decode(&decoded))
		facts[callgraph.NameOf(f.Object)] = spell(decoded.Summary)
	}
	const sync = "calls example.com/testdata/cachemutation/library.Sync"
	assert.Equal(t, map[string]string{
		"Apply":           "calls 0",
		"Store.Add":       "writes 0*.nodes[]; replaces 0*.nodes[]",
		"Store.Get":       "result is 0*.nodes[]",
		"Cached":          "result is cached",
		"Cordon":          "writes 0*.Spec.Unschedulable",
		"Edit":            "calls 1",
		"Strip":           "writes 0*.ObjectMeta.ManagedFields; replaces 0*.ObjectMeta.ManagedFields",
		"NewState":        "result*.node is 0",
		"State.Execute":   sync,
		"running.Execute": sync,
		"Rename":          "writes 0*.ObjectMeta.Name",
	}, facts)
}

func spell(e effects) string {
	name := func(s source) string {
		if s.Kind == cached {
			return "cached" + string(s.Steps)
		}
		return fmt.Sprint(s.Index, s.Steps)
	}
	var parts []string
	for _, w := range e.Writes {
		parts = append(parts, "writes "+strings.ReplaceAll(name(w.To), " ", ""))
	}
	for _, s := range e.Stores {
		parts = append(parts, "replaces "+strings.ReplaceAll(name(s.To), " ", ""))
	}
	for _, c := range e.Calls {
		if c.Global == "" {
			c.Global = fmt.Sprint(c.Operand)
		}
		parts = append(parts, "calls "+c.Global)
	}
	for _, result := range e.Results {
		for _, l := range result {
			parts = append(parts, fmt.Sprintf("result%s is %s", l.At, strings.TrimSpace(name(l.From[0]))))
		}
	}
	return strings.Join(parts, "; ")
}

func TestPaths(t *testing.T) {
	for _, test := range []struct {
		name        string
		steps, want access.Steps
	}{
		{"a pointer to a field leads back to it", "*.Spec&*.NodeName", "*.Spec.NodeName"},
		{"an accessor on the metadata itself", "*.ObjectMeta&*.ObjectMeta.Labels", "*.ObjectMeta.Labels"},
		{"a name may come twice", "*.Spec.Template*.Spec.Volumes[]", "*.Spec.Template*.Spec.Volumes[]"},
		{"so may elements", "[][]*.Labels[]", "[][]*.Labels[]"},
		{"a recursive field ends it", "*.next*.next*.value", "*.next~"},
		{"also without a pointer", ".inner.inner.inner.value", ".inner~"},
		{"but not a name that several types have", "*.left*.left*.value", "*.left*.left*.value"},
		{"as do maps in maps in maps", "[][][][]", "[]~"},
	} {
		ps := places{roots: map[any]*place{}, mayRepeat: func(field access.Steps) bool { return field != ".left" }}
		assert.Equal(t, test.want, ps.along(ps.root(0, root{}), test.steps).steps(), test.name)
	}
}
