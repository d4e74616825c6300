package harness

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// CrashesUntilFixed runs body, which must be all of the test, in a process of
// its own. Before the fixes that process must die and print lastWords; after
// them body must pass.
func CrashesUntilFixed(t *testing.T, lastWords string, body func(*testing.T)) {
	t.Helper()
	const survived = "the process survived"
	if os.Getenv(isolatedVar) != "" {
		defer func() {
			if r := recover(); r != nil {
				panic(r)
			}
			t.Log(survived)
		}()
		body(t)
		return
	}
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=2m", "-test.run="+only)
	cmd.Env = append(os.Environ(), isolatedVar+"=1")
	out, err := cmd.CombinedOutput()
	if Fixed() {
		require.NoError(t, err, "%s", out)
		require.Contains(t, string(out), survived)
		return
	}
	require.Error(t, err, "%s", out)
	require.NotContains(t, string(out), survived)
	require.Contains(t, string(out), lastWords)
}
