//go:build e2e

package systemtest

import (
	"archive/zip"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	modulePath  = "github.com/ctrlvet/ctrlvet"
	commandPath = modulePath + "/cmd/ctrlvet"
	release     = "v0.0.1"
)

// newUser returns a module, outside the checkout, that holds the demo operator.
func newUser(t *testing.T) workdir {
	return newModule(t, fixture(t, "demo"))
}

func assertEveryRule(t *testing.T, output string) {
	t.Helper()
	for _, rule := range ruleNames() {
		assert.Contains(t, output, "("+rule+")")
	}
}

// assertWorks checks an installed command on the demo: it finds, explains and fixes.
func (w workdir) assertWorks(t *testing.T, command string) {
	t.Helper()
	run := func(exit int, args ...string) string {
		return w.expect(t, exit, command, args...).stdout
	}
	assert.Contains(t, run(0, "-version"), release)
	assert.Contains(t, run(0, "explain", "staleretry"), "resourceVersion")
	assertEveryRule(t, run(1, "./..."))
	run(0, "-fix", "-unsafe-fixes", "./...")
	w.expect(t, 0, "go", "build", "-o", os.DevNull, ".")
}

// commit makes the directory a git repository, with all its files committed.
func (w workdir) commit(t *testing.T) {
	t.Helper()
	w.env = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}
	w.expect(t, 0, "git", "init", "--quiet")
	w.expect(t, 0, "git", "add", ".")
	w.expect(t, 0, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Start")
	w.expect(t, 0, "git", "tag", release)
}

// publish returns a git repository whose release tag holds the checkout as it is now.
func publish(t *testing.T) string {
	source, files := workdir{path: checkout}, tree{}
	listed := source.expect(t, 0, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout
	for name := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		if _, err := os.Stat(filepath.Join(checkout, name)); err == nil { // git lists deleted files too
			files[name] = source.read(t, name)
		}
	}
	repository := workdir{path: t.TempDir()}
	repository.write(t, files)
	repository.commit(t)
	return repository.path
}

func goEnv(t *testing.T, name string) string {
	return strings.TrimSpace(workdir{}.expect(t, 0, "go", "env", name).stdout)
}

func TestE2EInstallFromArchive(t *testing.T) {
	t.Parallel()
	dist := workdir{path: t.TempDir()}
	platforms := fmt.Sprintf("PLATFORMS=linux/%[1]s darwin/%[1]s windows/%[1]s", runtime.GOARCH)
	workdir{path: checkout}.expect(t, 0, "make", "dist", "VERSION="+release, "DIST="+dist.path, platforms)
	archive := func(goos, extension string) string {
		return fmt.Sprintf("ctrlvet_%s_%s_%s%s", release, goos, runtime.GOARCH, extension)
	}

	var checksums strings.Builder
	for _, name := range []string{archive("linux", ".tar.gz"), archive("darwin", ".tar.gz"), archive("windows", ".zip")} {
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256([]byte(dist.read(t, name))), name)
	}
	assert.Equal(t, checksums.String(), dist.read(t, "checksums.txt"))

	zipped := dist.read(t, archive("windows", ".zip"))
	unzipped, err := zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))
	require.NoError(t, err)
	exe, err := fs.ReadFile(unzipped, "ctrlvet.exe")
	require.NoError(t, err)
	info, err := buildinfo.Read(strings.NewReader(string(exe)))
	require.NoError(t, err)
	assert.Contains(t, info.String(), "GOOS=windows")

	dist.expect(t, 0, "tar", "-xzf", archive(runtime.GOOS, ".tar.gz"))
	newUser(t).assertWorks(t, filepath.Join(dist.path, "ctrlvet"))
}

func TestE2EInstallWithGo(t *testing.T) {
	t.Parallel()
	// git finds the module in the local repository, and may go nowhere else. The
	// made-up release must stay out of the real module cache, which serves as the
	// first proxy for the dependencies.
	fetching := []string{
		"GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + publish(t) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + modulePath,
		"GOPRIVATE=github.com/ctrlvet",
		"GOPROXY=file://" + goEnv(t, "GOMODCACHE") + "/cache/download," + goEnv(t, "GOPROXY"),
		"GOMODCACHE=" + t.TempDir(),
		"GOFLAGS=-modcacherw",
	}

	t.Run("go install", func(t *testing.T) {
		bin := t.TempDir()
		workdir{path: bin, env: append(fetching, "GOBIN="+bin)}.expect(t, 0, "go", "install", commandPath+"@"+release)
		newUser(t).assertWorks(t, filepath.Join(bin, "ctrlvet"))
	})

	t.Run("tool line", func(t *testing.T) {
		user := newUser(t)
		user.env = fetching
		user.expect(t, 0, "go", "get", "-tool", commandPath+"@"+release)
		user.expect(t, 0, "go", "mod", "tidy")
		require.Contains(t, user.read(t, "go.mod"), "tool "+commandPath)
		assert.Contains(t, user.expect(t, 0, "go", "tool", "ctrlvet", "-version").stdout, release)
		assertEveryRule(t, user.expect(t, 1, "go", "tool", "ctrlvet", "./...").stdout)

		// go vet compiles the libraries, which is quick only from the real module cache.
		tool := strings.TrimSpace(user.expect(t, 0, "go", "tool", "-n", "ctrlvet").stdout)
		assertEveryRule(t, strings.Join(newUser(t).vet(t, tool, "./..."), "\n"))
	})
}
