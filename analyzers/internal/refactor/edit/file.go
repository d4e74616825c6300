package edit

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"sort"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/analysis"
)

// An Editor makes the fixes of one rule in one package. It reads nothing until
// a fix is begun.
type Editor struct {
	pass     *analysis.Pass
	files    map[*ast.File]*file
	declared map[declaration]bool
	made     map[ast.Node]int // fixes, by declaration
	goMod    func() *modfile.File
	packages func() map[string]*types.Package
}

// New returns an editor for the package of pass.
func New(pass *analysis.Pass) *Editor {
	return &Editor{
		pass:     pass,
		files:    map[*ast.File]*file{},
		declared: map[declaration]bool{},
		made:     map[ast.Node]int{},
		goMod:    sync.OnceValue(func() *modfile.File { return readGoMod(pass) }),
		packages: sync.OnceValue(func() map[string]*types.Package { return importedBy(pass.Pkg) }),
	}
}

// A file is a syntax tree with its bytes. Lines are found in the bytes, so
// //line directives have no effect.
type file struct {
	syntax *ast.File
	tok    *token.File
	info   *types.Info
	src    []byte // nil if the file cannot be edited
	eol    string
	module string
	uses   func() map[reference]int
	names  func() map[string]bool // declared in any scope of the file
}

func (e *Editor) file(syntax *ast.File) *file {
	if f := e.files[syntax]; f != nil {
		return f
	}
	f := &file{syntax: syntax, tok: e.pass.Fset.File(syntax.FileStart), info: e.pass.TypesInfo}
	e.files[syntax] = f
	if m := e.pass.Module; m != nil {
		f.module = m.Path
	}
	// Drivers show a cgo file as its translation, which is marked as generated.
	if src, err := e.pass.ReadFile(f.tok.Name()); err == nil && len(src) == f.tok.Size() && !ast.IsGenerated(syntax) {
		f.src = src
	}
	f.eol = lineEndOf(f.src)
	f.uses = sync.OnceValue(func() map[reference]int { return references(f.src) })
	f.names = sync.OnceValue(f.declaredNames)
	return f
}

func lineEndOf(src []byte) string {
	if first, _, _ := bytes.Cut(src, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

func (f *file) offset(pos token.Pos) int { return f.tok.Offset(pos) }

func (f *file) textEdit(s Splice) analysis.TextEdit {
	text := strings.ReplaceAll(withoutCR(s.Text), "\n", f.eol)
	return analysis.TextEdit{Pos: f.tok.Pos(s.Start), End: f.tok.Pos(s.End), NewText: []byte(text)}
}

func withoutCR(s string) string { return strings.ReplaceAll(s, "\r", "") }

// lineStart returns the offset at which the line around offset begins.
func (f *file) lineStart(offset int) int {
	return bytes.LastIndexByte(f.src[:offset], '\n') + 1
}

// lineEnd returns the offset of the line break that follows offset.
func (f *file) lineEnd(offset int) int {
	if n := bytes.IndexAny(f.src[offset:], "\r\n"); n >= 0 {
		return offset + n
	}
	return len(f.src)
}

// nextLine returns the offset of the line below the one around offset.
func (f *file) nextLine(offset int) int {
	if n := bytes.IndexByte(f.src[offset:], '\n'); n >= 0 {
		return offset + n + 1
	}
	return len(f.src)
}

func (f *file) blank(start, end int) bool { return len(bytes.TrimSpace(f.src[start:end])) == 0 }

func (f *file) startsLine(offset int) bool { return f.blank(f.lineStart(offset), offset) }

// withLeading moves start up over the comment lines directly above it.
func (f *file) withLeading(start int) int {
	comments := f.syntax.Comments
	i := sort.Search(len(comments), func(i int) bool { return f.offset(comments[i].Pos()) >= start })
	if i == 0 || !f.startsLine(start) {
		return start
	}
	group := comments[i-1]
	// A //line directive speaks of its place, not of the statement below.
	if pos := f.offset(group.Pos()); f.startsLine(pos) && f.nextLine(f.commentEnd(group)) == f.lineStart(start) &&
		!strings.HasPrefix(group.List[0].Text, "//line ") {
		return pos
	}
	return start
}

// commentEnd is group.End, which falls short when the text has lost its CRs.
func (f *file) commentEnd(group *ast.CommentGroup) int {
	last := group.List[len(group.List)-1]
	start := f.offset(last.Pos())
	if strings.HasPrefix(last.Text, "//") {
		return f.lineEnd(start)
	}
	return start + 2 + bytes.Index(f.src[start+2:], []byte("*/")) + 2
}

// withTrailing moves end over a comment that finishes its line.
func (f *file) withTrailing(end int) int {
	rest := bytes.TrimSpace(f.src[end:f.lineEnd(end)])
	if bytes.HasPrefix(rest, []byte("//")) || bytes.HasPrefix(rest, []byte("/*")) && bytes.Index(rest, []byte("*/")) == len(rest)-2 {
		return f.lineEnd(end)
	}
	return end
}

// extent returns the offsets of the nodes from first to last with their comments.
func (f *file) extent(first, last ast.Node) (start, end int) {
	return f.withLeading(f.offset(first.Pos())), f.withTrailing(f.offset(last.End()))
}

// declAt returns the index of the last top-level declaration that starts at or
// before offset, counting its comment, or -1.
func (f *file) declAt(offset int) int {
	decls := f.syntax.Decls
	return sort.Search(len(decls), func(i int) bool { return f.withLeading(f.offset(decls[i].Pos())) > offset }) - 1
}
