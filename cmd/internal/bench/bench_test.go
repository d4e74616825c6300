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
	took := func(seconds, bytes int64) usage {
		wall := time.Duration(seconds) * time.Second
		return usage{wall: wall, cpu: 2 * wall, peakBytes: bytes}
	}
	var out strings.Builder
	require.NoError(t, (&figures{
		first: took(10, 0.8e9), small: took(6, 0), unchanged: took(1, 0), edited: took(3, 0), rulesShare: 0.1,
		everyModule: took(13, 1.1e9), withoutRetries: took(10, 1e9), std: took(31, 1.4e9),
		editor: editorFigures{latency: 3 * time.Second, earlyMB: 100, lateMB: 110},
		vet:    vetFigures{cold: took(400, 2e9), cached: took(4, 0)},
	}).print(&out))
	for _, row := range []string{
		`empty caches .* 0\.0250 .* MISSED`, `nothing changed.* 0\.2500 .* met`, `-vettool .* not measured`,
		`memory of ctrlvet \./.* 800 MB against 2000 MB .* 0\.80 GB .* MISSED`, `edited.* 0\.3000 .* met`, `small package .* 0\.6000 .* MISSED`, `share .* 10\.0% .* met`,
		`every module .* 1\.10 GB .* met`, `CPU time that .* 30% .* MISSED`, `memory that .* 10% .* met`,
		`a save .* 0\.3000 .* MISSED`, `server.s memory .* 10% .* met`,
		`ctrlvet std .* 31\.0 s .* MISSED`, `memory of ctrlvet std .* 1\.40 GB .* met`,
	} {
		assert.Regexp(t, row+"\n", out.String())
	}
}

func TestEditBody(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a.go")
	require.NoError(t, os.WriteFile(name, []byte("package a\n\nfunc asm()\n\nfunc f() {}\n"), 0o644))
	assert.Equal(t, "package a\n\nfunc asm()\n\nfunc f() {\n\tprintln()\n}\n", string(withEditedBody(name)))
}
