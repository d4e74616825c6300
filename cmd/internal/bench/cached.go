//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
)

// edits is how many packages get one function edited, each in a run of its own.
const edits = 9

// measureCached works on a copy of the module, since it edits files.
func (b bench) measureCached(ctx context.Context, f *figures) error {
	original, err := filepath.Abs(b.dir)
	if err != nil {
		return err
	}
	b.dir = filepath.Join(b.scratch, "copy")
	if err := os.CopyFS(b.dir, os.DirFS(original)); err != nil {
		return err
	}
	caches := filepath.Join(b.scratch, "cached")
	run := func() (usage, error) { return b.timed(ctx, caches, b.ctrlvet, "./...") }
	if _, err := run(); err != nil {
		return err
	}
	if f.unchanged, err = median(run); err != nil {
		return err
	}
	files := f.editable
	if len(files) == 0 {
		return errors.New("the module has no function to edit")
	}
	// edit changes the ith of n files, spread from the most imported package to the least.
	edit := func(i, n int) (string, error) {
		name, _ := filepath.Rel(original, files[(2*i+1)*len(files)/(2*n)])
		name = filepath.Join(b.dir, name)
		return name, os.WriteFile(name, withEditedBody(name), 0o600)
	}
	var runs []usage
	for i := range edits {
		if _, err := edit(i, edits); err != nil {
			return err
		}
		u, err := run()
		if err != nil {
			return err
		}
		runs = append(runs, u)
	}
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	f.edited, f.slowestEdit = runs[edits/2], runs[edits-1]
	f.editor, err = b.measureEditor(ctx, caches, edit)
	return err
}

// editable returns a hand-written file with a function from each of the module's packages.
func editable(pkgs []listed) (files []string) {
	for _, pkg := range pkgs {
		if !pkg.isOwn() {
			continue
		}
		if i := slices.IndexFunc(pkg.GoFiles, func(name string) bool { return withEditedBody(filepath.Join(pkg.Dir, name)) != nil }); i >= 0 {
			files = append(files, filepath.Join(pkg.Dir, pkg.GoFiles[i]))
		}
	}
	return files
}

// withEditedBody returns the file with a statement added to its first function,
// which also moves the lines below. It returns nil if there is nothing to edit.
func withEditedBody(name string) []byte {
	text, _ := os.ReadFile(name)
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments)
	if err != nil || ast.IsGenerated(file) {
		return nil
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
			at := int(fn.Body.Lbrace-file.FileStart) + 1
			return slices.Concat(text[:at], []byte("\n\tprintln()\n"), text[at:])
		}
	}
	return nil
}
