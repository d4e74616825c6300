//go:build unix

package atomicfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/testtree"
)

const two = "-- a --\nold text\n-- b --\nold text\n"

func changes(tree testtree.Tree, names ...string) []Change {
	var list []Change
	for _, name := range names {
		list = append(list, Change{Path: tree.Path(name), File: name, Old: []byte("old text\n"), New: []byte("new\n")})
	}
	return list
}

func assertFiles(t *testing.T, tree testtree.Tree, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(tree.Dir)
	require.NoError(t, err)
	got := map[string]string{}
	for _, e := range entries {
		got[e.Name()] = tree.Read(e.Name())
	}
	assert.Equal(t, want, got)
}

func TestSaveAfterStagingIsKept(t *testing.T) {
	tree := testtree.New(t, two)
	staged, err := stageAll(t.Context(), changes(tree, "a", "b"))
	require.NoError(t, err)
	tree.Write("b", "saved\n")
	require.EqualError(t, commitAll(staged), "cannot write b: it was edited while ctrlvet ran; no file was changed")
	discard(staged)
	assertFiles(t, tree, map[string]string{"a": "old text\n", "b": "saved\n"})
}

func TestFailedRenameUndoesTheOthers(t *testing.T) {
	tree := testtree.New(t, two)
	staged, err := stageAll(t.Context(), changes(tree, "a", "b"))
	require.NoError(t, err)
	require.NoError(t, os.Remove(staged[1].temp))
	require.EqualError(t, commitAll(staged), "cannot write b: no such file or directory; no file was changed")
	assertFiles(t, tree, map[string]string{"a": "old text\n", "b": "old text\n"})
}

func TestInterruptEndsStaging(t *testing.T) {
	tree := testtree.New(t, two)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	staged, err := stageAll(ctx, changes(tree, "a", "b"))
	require.EqualError(t, err, "interrupted")
	discard(staged)
	assertFiles(t, tree, map[string]string{"a": "old text\n", "b": "old text\n"})
}

func TestFailureToStageLeavesNoTemporaryFile(t *testing.T) {
	tree := testtree.New(t, two)
	require.ErrorContains(t, Write(changes(tree, "a", "none/c")...), "cannot write none/c")
	assertFiles(t, tree, map[string]string{"a": "old text\n", "b": "old text\n"})
}

func TestLinksStayLinks(t *testing.T) {
	tree := testtree.New(t, two)
	require.NoError(t, os.Link(tree.Path("a"), tree.Path("hard")))
	require.NoError(t, os.Symlink("b", tree.Path("soft")))
	require.NoError(t, os.Symlink("later", tree.Path("dangling")))

	created := Change{Path: tree.Path("dangling"), New: []byte("new\n")}
	require.NoError(t, Write(append(changes(tree, "hard", "soft", "b"), created)...))
	assertFiles(t, tree, map[string]string{"a": "new\n", "hard": "new\n", "b": "new\n", "soft": "new\n", "later": "new\n", "dangling": "new\n"})
	target, err := filepath.EvalSymlinks(tree.Path("soft"))
	require.NoError(t, err)
	assert.Equal(t, tree.Path("b"), target)
}

func TestInterruptAfterTheFirstFileIsIgnored(t *testing.T) {
	tree := testtree.New(t, "-- a --\nold text\n")
	// Write has to wait for b's old content, after it has replaced a.
	require.NoError(t, syscall.Mkfifo(tree.Path("b"), 0o644))
	done := make(chan error)
	go func() { done <- Write(changes(tree, "a", "b")...) }()
	pipe, err := os.OpenFile(tree.Path("b"), os.O_WRONLY, 0)
	require.NoError(t, err)

	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGINT))
	time.Sleep(50 * time.Millisecond) // for the signal to arrive
	_, err = pipe.WriteString("old text\n")
	require.NoError(t, errors.Join(err, pipe.Close()))
	require.NoError(t, <-done)
	assertFiles(t, tree, map[string]string{"a": "new\n", "b": "new\n"})
}
