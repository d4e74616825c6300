package edit

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// libraries are all that the sources under test can import.
var libraries = map[string]string{
	"context":                     "package context; func TODO() int",
	"errors":                      "package errors; func New(string) error",
	"fmt":                         "package fmt; func Print(...any); func Errorf(string, ...any) error",
	"time":                        "package time; func Sleep(int)",
	"example.com/m/own":           "package own; func F()",
	"k8s.io/api/core/v1":          "package v1; type Pod struct{}; type hidden int",
	"k8s.io/client-go/kubernetes": `package kubernetes; import "k8s.io/api/core/v1"; func Pods() map[string][]v1.Pod; type secret struct{}; func Secret() secret`,
	"k8s.io/client-go/util/retry": "package retry; func Do()",
	"k8s.io/client-go/util/queue": "package queue; func Do()",
	"k8s.io/klog/v2":              "package klog; func Info()",
}

type importer map[string]*types.Package

func (done importer) Import(path string) (*types.Package, error) {
	if done[path] == nil {
		fset := token.NewFileSet()
		f, err := parser.ParseFile(fset, "", libraries[path], 0)
		if err != nil {
			return nil, err
		}
		if done[path], err = (&types.Config{Importer: done}).Check(path, fset, []*ast.File{f}, nil); err != nil {
			return nil, err
		}
	}
	return done[path], nil
}

// A subject is one type-checked file.
type subject struct {
	*Editor
	t    *testing.T
	src  string
	root inspector.Cursor
}

func load(t *testing.T, src string) subject {
	t.Helper()
	pass := &analysis.Pass{
		Fset:     token.NewFileSet(),
		Module:   &analysis.Module{Path: "example.com/m"},
		ReadFile: func(string) ([]byte, error) { return []byte(src), nil },
		TypesInfo: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{}, Scopes: map[ast.Node]*types.Scope{},
		},
	}
	f, err := parser.ParseFile(pass.Fset, filepath.Join(t.TempDir(), "p.go"), src, parser.ParseComments)
	require.NoError(t, err, src)
	pass.Files = []*ast.File{f}
	pass.Pkg, err = (&types.Config{Importer: importer{}}).Check("example.com/m/p", pass.Fset, pass.Files, pass.TypesInfo)
	require.NoError(t, err, src)
	return subject{New(pass), t, src, inspector.New(pass.Files).Root()}
}

// at returns the outermost node that starts with the first occurrence of text.
func (s subject) at(text string) inspector.Cursor {
	pos := s.pass.Files[0].FileStart + token.Pos(strings.Index(s.src, text))
	for c := range s.root.Preorder() {
		if c.Node().Pos() == pos {
			return c
		}
	}
	require.FailNow(s.t, "no node starts with "+text)
	return s.root
}

// apply returns the source with the fixes made.
func (s subject) apply(fixes ...*Fix) string {
	out, err := merge([]byte(s.src), s.splices(fixes))
	require.NoError(s.t, err)
	return string(out)
}

func (s subject) splices(fixes []*Fix) (splices []Splice) {
	require.NotContains(s.t, fixes, (*Fix)(nil))
	base := s.pass.Files[0].FileStart
	for _, fix := range fixes {
		for _, e := range fix.Edits {
			splices = append(splices, Splice{int(e.Pos - base), int(e.End - base), string(e.NewText)})
		}
	}
	return splices
}

// check compares the fixed source with want, which must compile and be
// gofmt-clean. It does so again with a BOM and CRLF, and with a //line directive.
func check(t *testing.T, src, want string, build func(subject) []*Fix) {
	t.Helper()
	load(t, want)
	clean, err := format.Source([]byte(want))
	require.NoError(t, err)
	require.Equal(t, want, string(clean), "the expected text is not gofmt-clean")
	for _, disguise := range []func(string) string{
		func(s string) string { return s },
		func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		func(s string) string { return "//line other.y:100\n" + s },
	} {
		s := load(t, disguise(src))
		assert.Equal(t, disguise(want), s.apply(build(s)...))
	}
}
