// Package testtree writes small source trees for tests.
package testtree

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

// A Tree is a temporary directory.
type Tree struct {
	Dir string
	t   *testing.T
}

// New writes a txtar archive into a directory that has a space in its name.
func New(t *testing.T, archive string) Tree {
	t.Helper()
	temp, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	tree := Tree{filepath.Join(temp, "my tree"), t}
	tree.Add(archive)
	return tree
}

// Add writes the files of a txtar archive.
func (tree Tree) Add(archive string) {
	tree.t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		tree.Write(file.Name, string(file.Data))
	}
}

// Path returns the absolute name of a file.
func (tree Tree) Path(name string) string {
	return filepath.Join(tree.Dir, name)
}

// Write creates or replaces a file.
func (tree Tree) Write(name, text string) {
	tree.t.Helper()
	require.NoError(tree.t, os.MkdirAll(filepath.Dir(tree.Path(name)), 0o755))
	require.NoError(tree.t, os.WriteFile(tree.Path(name), []byte(text), 0o644))
}

// Read returns the text of a file.
func (tree Tree) Read(name string) string {
	tree.t.Helper()
	text, err := os.ReadFile(tree.Path(name))
	require.NoError(tree.t, err)
	return string(text)
}

// Remove deletes a file or a directory.
func (tree Tree) Remove(name string) {
	tree.t.Helper()
	require.NoError(tree.t, os.RemoveAll(tree.Path(name)))
}
