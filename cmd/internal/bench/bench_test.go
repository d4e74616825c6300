//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimeOfRules(t *testing.T) {
	const traces = `File: ctrlvet
Duration: 1.20s, Total samples = 1500ms (125.00%)
-----------+-------------------------------------------------------
     100ms   go/types.Identical
             github.com/ctrlvet/ctrlvet/analyzers/internal/kube.IsClient
-----------+-------------------------------------------------------
     900ms   go/types.(*Checker).Files
             github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load.Packages
-----------+-------------------------------------------------------
     500ms   runtime.gcDrain
             runtime.gcBgMarkWorker.func2
-----------+-------------------------------------------------------
`
	spent, err := timeOfRules(traces)
	require.NoError(t, err)
	assert.Equal(t, 150*time.Millisecond, spent)

	_, err = timeOfRules("File: ctrlvet\n")
	assert.ErrorContains(t, err, "too short")
}

func TestSmallestPrefersUsersOfClientGo(t *testing.T) {
	dir := t.TempDir()
	own := func(name string, size int, imports ...string) listed {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), make([]byte, size), 0o644))
		return listed{ImportPath: name, Dir: dir, Match: []string{"./..."}, GoFiles: []string{name}, Imports: imports}
	}
	plain := []listed{{ImportPath: "dependency"}, own("util", 20), own("version", 10)}
	assert.Equal(t, "version", smallest(plain))
	assert.Equal(t, "client", smallest(append(plain, own("controller", 90, "k8s.io/client-go/rest"), own("client", 50, "k8s.io/client-go/rest"))))
}

func TestPrintJudgesEachFigure(t *testing.T) {
	var out strings.Builder
	require.NoError(t, figures{
		whole:      usage{wall: 10 * time.Second, peakBytes: 1.3e9},
		small:      usage{wall: 6 * time.Second},
		rulesShare: 0.1,
		coldVet:    usage{wall: 400 * time.Second},
		warmVet:    usage{wall: 100 * time.Second},
		vetTool:    usage{wall: 80 * time.Second},
	}.print(&out))
	assert.Regexp(t, `1/40\.0 .* met\n.* 1\.30 GB .* MISSED\n.* 10\.0% .* met\n.* 0\.80 .* met\n.* 0\.60 .* MISSED\n`, out.String())
}
