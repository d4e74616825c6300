//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// reporting returns a program that prints the findings and exits with the status.
func reporting(t *testing.T, status, findings string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "ctrlvet")
	require.NoError(t, os.WriteFile(name, []byte("#!/bin/sh\necho '{\"findings\": ["+findings+"]}'\nexit "+status+"\n"), 0o755))
	return name
}

func TestCompare(t *testing.T) {
	before := reporting(t, "1", `
		{"rule": "r", "file": "a.go", "line": 1, "message": "reworded", "fix": {}},
		{"rule": "r", "file": "a.go", "line": 2, "message": "gone"},
		{"rule": "r", "file": "a.go", "line": 2, "message": "stays", "fix": {}},
		{"rule": "r", "file": "a.go", "line": 3, "message": "at a caller"}`)
	after := reporting(t, "1", `
		{"rule": "r", "file": "a.go", "line": 1, "message": "better", "fix": {"unsafe": true}},
		{"rule": "r", "file": "a.go", "line": 2, "message": "stays"},
		{"rule": "s", "file": "a.go", "line": 2, "message": "added"},
		{"rule": "r", "file": "b.go", "line": 9, "related": [{"file": "a.go", "line": 3}], "fix": {}}`)
	var out strings.Builder
	lost, err := compare(&out, before, after, ".", nil)
	require.NoError(t, err)
	assert.True(t, lost)
	assert.Regexp(t, `(?m)^new: 4 findings, 1 safe and 1 unsafe fixes; [\d.]+ CPU-seconds, \d+ MB$`, out.String())
	assert.Equal(t, `lost        a.go:2: gone
gained      a.go:2: added [no fix]
moved       a.go:3: to b.go:9 (r)
fix lost    a.go:2: safe → no fix (r)
fix gained  b.go:9: no fix → safe (r)
fix changed a.go:1: safe → unsafe (r)
`, strings.SplitN(out.String(), "\n", 4)[3])

	lost, err = compare(&out, after, after, ".", nil)
	require.NoError(t, err)
	assert.False(t, lost)
}

func TestIncompleteRunIsAnError(t *testing.T) {
	reports := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(reports, "operator.json"), []byte(`{"findings": []}`), 0o644))
	var out strings.Builder
	_, err := compare(&out, reports, reporting(t, "2", `{"message": "found all the same"}`), "src/operator/", nil)
	require.ErrorContains(t, err, "exit status 2")
	assert.Contains(t, out.String(), "found all the same")
}
