package alias

import (
	"bytes"
	"encoding/gob"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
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
		var decoded effects
		require.NoError(t, gob.NewEncoder(&encoded).Encode(f.Fact))
		require.NoError(t, gob.NewDecoder(&encoded).Decode(&decoded))
		facts[callgraph.NameOf(f.Object)] = decoded.String()
	}
	const sync = "calls example.com/testdata/cachemutation/library.Sync"
	assert.Equal(t, map[string]string{
		"Cached":          "result 0. is cached.",
		"Cordon":          "writes operand 0.*.Spec.Unschedulable.",
		"Edit":            "calls operand 1.",
		"Strip":           "writes operand 0.*.ObjectMeta.ManagedFields.; operand 0.*.ObjectMeta.ManagedFields. becomes new",
		"NewState":        "result 0.*.node. is operand 0.",
		"State.Execute":   sync,
		"running.Execute": sync,
		"Rename":          "writes operand 0.*.ObjectMeta.Name.",
	}, facts)
}

func TestPathThen(t *testing.T) {
	for _, test := range []struct {
		name       string
		p, q, want path
	}{
		{"plain", "*.Spec.", "Containers.[].", "*.Spec.Containers.[]."},
		{"a pointer to a field leads back to it", "*.Spec.&.", "*.NodeName.", "*.Spec.NodeName."},
		{"an accessor on the metadata itself", "*.ObjectMeta.&.", "*.ObjectMeta.Labels.", "*.ObjectMeta.Labels."},
		{"a name may come twice", "*.Spec.Template.", "Spec.Volumes.[].", "*.Spec.Template.Spec.Volumes.[]."},
		{"a recursive field ends it", "*.next.*.", "next.*.value.", "*.next.*.next.~."},
		{"so do too many indirections", "[].[].[].[].[].", "[].[].[].", "[].[].[].[].[].[].~."},
		{"nothing follows the cut", "*.~.", "Labels.", "*.~."},
	} {
		assert.Equal(t, test.want, test.p.then(test.q), test.name)
	}
}

func TestLongChainKeepsItsEnds(t *testing.T) {
	chain := chainOf("write")
	for range 100 {
		chain = chainOf("f").then(chain)
	}
	assert.Equal(t, "sync → f → f → … → f → f → write", chainOf("sync").then(chain).String())
}
