package load

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Folder is a directory as the go command sees it.
type Folder struct {
	Dir string
	// Names are those of its files, Go or not, without the hidden ones.
	Names   []string
	subdirs []string
	err     error
}

// Folders returns the folders at and below dir that hold Go files or a go.mod, or
// cannot be read, each before those below it. Like the go command it passes over
// testdata, links to directories, names that start with "." or "_", and what lies
// below vendor, which itself may be a package. Unlike it, it enters nested modules.
func Folders(dir string) []Folder {
	here := FolderAt(dir)
	var all []Folder
	if here.err != nil || here.IsModule() || slices.ContainsFunc(here.Names, isGo) {
		all = append(all, here)
	}
	for _, name := range here.subdirs {
		switch below := filepath.Join(dir, name); name {
		case "testdata":
		case "vendor":
			all = append(all, FolderAt(below))
		default:
			all = append(all, Folders(below)...)
		}
	}
	return all
}

// FolderAt reads one directory.
func FolderAt(dir string) Folder {
	entries, err := os.ReadDir(dir)
	f := Folder{Dir: dir, err: err}
	for _, e := range entries {
		switch name := e.Name(); {
		case name[0] == '.' || name[0] == '_':
		case e.IsDir():
			f.subdirs = append(f.subdirs, name)
		default:
			f.Names = append(f.Names, name)
		}
	}
	return f
}

// IsModule reports whether the folder is the root of a module.
func (f Folder) IsModule() bool { return slices.Contains(f.Names, "go.mod") }

// GoFiles returns the absolute names of the folder's Go files.
func (f Folder) GoFiles() []string {
	var files []string
	for _, name := range f.Names {
		if isGo(name) {
			files = append(files, filepath.Join(f.Dir, name))
		}
	}
	return files
}

// Within reports whether path is dir, or lies below it.
func Within(dir, path string) bool {
	const separator = string(filepath.Separator)
	return dir != "" && strings.HasPrefix(path+separator, strings.TrimSuffix(dir, separator)+separator)
}

func isGo(name string) bool { return filepath.Ext(name) == ".go" }

// IsTest reports whether a Go file belongs to the tests.
func IsTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// IsGenerated reports whether a Go file says that it is generated.
func IsGenerated(name string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(file)
}
