package fix

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// reaches reports whether a fix that is made at from had better go on at to
// than do without: golangci-lint would not be given one that leaves its file,
// and a build that has only one of the files would get half of it.
func (x *fixer) reaches(from, to inspector.Cursor) bool {
	return fileOf(from) == fileOf(to) ||
		!x.Settings.Golangci && !ast.IsGenerated(fileOf(to).Node().(*ast.File)) && x.builds(from) == x.builds(to)
}

// builds describes the builds that have the file which holds c. It is "" if all do.
func (x *fixer) builds(c inspector.Cursor) (condition string) {
	file := fileOf(c).Node().(*ast.File)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && constraint.IsGoBuild(comment.Text) {
				condition = comment.Text
			}
		}
	}
	name := filepath.Base(x.pass.Fset.Position(file.Package).Filename)
	noSystem := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	if everywhere, _ := noSystem.MatchFile("", name); !everywhere {
		_, system, _ := strings.Cut(name, "_")
		condition += system
	}
	return condition
}
