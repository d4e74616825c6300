package systemtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// fixtureModule is the path of testdata/, and of every module made from it.
const fixtureModule = "example.com/testdata"

var (
	checkout string // the repository's root
	binDir   string // holds the binary under test
)

func TestMain(m *testing.M) {
	var err error
	if checkout, err = filepath.Abs("../../.."); err == nil {
		binDir, err = os.MkdirTemp("", "ctrlvet-bin")
	}
	if err == nil {
		err = os.Setenv("CTRLVET_CACHE", filepath.Join(binDir, "cache"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
	if err := os.RemoveAll(binDir); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

var buildOnce = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "-C", checkout, "build", "-o", binDir, "./cmd/ctrlvet").CombinedOutput()
})

// ctrlvet returns the path of the command, built from the checkout.
func ctrlvet(t testing.TB) string {
	t.Helper()
	output, err := buildOnce()
	require.NoError(t, err, "%s", output)
	binary, err := exec.LookPath(filepath.Join(binDir, "ctrlvet"))
	require.NoError(t, err)
	return binary
}

// A tree maps slash-separated file names to their text.
type tree map[string]string

func (files tree) names() []string { return slices.Sorted(maps.Keys(files)) }

func merged(trees ...tree) tree {
	all := tree{}
	for _, files := range trees {
		maps.Copy(all, files)
	}
	return all
}

// under returns the files moved into dir.
func (files tree) under(dir string) tree {
	moved := tree{}
	for name, text := range files {
		moved[path.Join(dir, name)] = text
	}
	return moved
}

// fixture returns the Go files of a directory of testdata/.
func fixture(t testing.TB, dir string) tree {
	return workdir{path: filepath.Join(checkout, "testdata")}.sources(t, dir)
}

// A workdir is where programs are run.
type workdir struct {
	path string
	env  []string // added to the test's own environment
}

// newModule writes the files into a fresh module on the Kubernetes libraries.
func newModule(t testing.TB, files tree) workdir {
	w := workdir{path: t.TempDir()}
	w.write(t, moduleFiles(t))
	w.write(t, files)
	return w
}

func moduleFiles(t testing.TB) tree {
	testdata := workdir{path: filepath.Join(checkout, "testdata")}
	return tree{"go.mod": testdata.read(t, "go.mod"), "go.sum": testdata.read(t, "go.sum")}
}

func (w workdir) write(t testing.TB, files tree) {
	t.Helper()
	for name, text := range files {
		file := filepath.Join(w.path, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
	}
}

func (w workdir) read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(w.path, name))
	require.NoError(t, err)
	return string(text)
}

// sources returns the Go files below dir, named relative to it.
func (w workdir) sources(t testing.TB, dir string) tree {
	t.Helper()
	files := tree{}
	err := fs.WalkDir(os.DirFS(filepath.Join(w.path, dir)), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".go") {
			files[name] = w.read(t, path.Join(dir, name))
		}
		return err
	})
	require.NoError(t, err)
	return files
}

// An outcome is how a program ended.
type outcome struct {
	stdout, stderr string
	exit           int
}

func (o outcome) String() string {
	return fmt.Sprintf("exit %d\n%s%s", o.exit, o.stdout, o.stderr)
}

func (w workdir) run(t testing.TB, program string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.path, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), w.env...)
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// expect runs a program that must end with the given exit code.
func (w workdir) expect(t testing.TB, exit int, program string, args ...string) outcome {
	t.Helper()
	o := w.run(t, program, args...)
	require.Equal(t, exit, o.exit, "%s %s: %s", program, strings.Join(args, " "), o)
	return o
}

// check runs the command, which must get as far as a verdict.
func (w workdir) check(t testing.TB, args ...string) outcome {
	t.Helper()
	o := w.run(t, ctrlvet(t), args...)
	require.Contains(t, []int{0, 1}, o.exit, "ctrlvet %s: %s", strings.Join(args, " "), o)
	return o
}

// A finding is an entry of the command's JSON output.
type finding struct {
	Rule, File, Message string
	Line, Column        int
	NoFix               string
	Steps               []step
	Related             []struct {
		File, Message string
		Line          int
	}
	Fix *struct{ Unsafe bool }
}

type step struct {
	File string
	Line int
}

// findings runs the command and decodes what it reports.
func (w workdir) findings(t testing.TB, args ...string) []finding {
	t.Helper()
	o := w.check(t, append([]string{"-format=json"}, args...)...)
	var document struct{ Findings []finding }
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &document), "%s", o)
	require.Equal(t, min(len(document.Findings), 1), o.exit)
	return document.Findings
}
