package edit

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// fixesPerDecl bounds the fixes that an editor makes in one declaration. Each is
// proved, laid out and type-checked with all of it, so without a bound the cost
// would grow with the square of a generated function's length.
const fixesPerDecl = 32

// A Builder collects the edits of one fix in one file. When a step cannot be
// done, such as naming a type that the file cannot see, the builder remembers
// that and yields no fix, so its methods return no errors.
type Builder struct {
	*draft
	file    *file
	splices []Splice
	imports []importSpec
}

// A draft is what the builders of one fix share.
type draft struct {
	editor   *Editor
	decl     ast.Node // in which the fix was begun
	builders []*Builder
	claims   []span
	declares []declaration
	checks   []string
	withheld string
}

// Fix begins a fix in the file that holds at.
func (e *Editor) Fix(at inspector.Cursor) *Builder {
	d := &draft{editor: e}
	for c := range at.Enclosing() {
		if c.ParentEdgeKind() == edge.File_Decls {
			d.decl = c.Node()
		}
	}
	b := d.In(at)
	if e.made[d.decl] >= fixesPerDecl {
		b.Withhold(tooMany)
	}
	return b
}

// In returns the builder of the same fix for the file that holds at.
// Golangci-lint is not given a fix that leaves the file of its finding.
func (d *draft) In(at inspector.Cursor) *Builder {
	b := &Builder{draft: d}
	for c := range at.Enclosing((*ast.File)(nil)) {
		b.file = d.editor.file(c.Node().(*ast.File))
	}
	if i := slices.IndexFunc(d.builders, func(old *Builder) bool { return old.file == b.file }); i >= 0 {
		return d.builders[i]
	}
	if d.builders = append(d.builders, b); b.file.src == nil {
		b.Withhold(generated)
	}
	return b
}

// Withhold gives the fix up. why tells the user in one line why there is none
// and what to do by hand; the first reason is kept.
func (b *Builder) Withhold(why string) { b.withheld = cmp.Or(b.withheld, why) }

// Withheld returns the reason why there is no fix, or "".
func (b *Builder) Withheld() string { return b.withheld }

// Unsafe makes the fix unsafe, unless check is empty. check tells the user
// what to check: "check that nothing else reads pod". All reasons are kept.
func (b *Builder) Unsafe(check string) {
	if check != "" && !slices.Contains(b.checks, check) {
		b.checks = append(b.checks, check)
	}
}

// Check returns the reasons why the fix is unsafe so far, or "".
func (b *Builder) Check() string { return strings.Join(b.checks, "; ") }

// Done returns the fix. It returns nil, and [Builder.Withheld] says why, if the
// fix was withheld, changes nothing or does not parse. A fix within function
// bodies must also type-check.
func (b *Builder) Done(title string) *Fix {
	if b.withheld != "" {
		return nil
	}
	b.editor.made[b.decl]++
	f := &Fix{Title: title, Check: b.Check(), claims: b.claims, declares: b.declares}
	checksTypes := !slices.ContainsFunc(b.builders, func(part *Builder) bool { return !part.inBodies() })
	var code []analysis.TextEdit
	for _, part := range b.builders {
		if len(part.splices) > 0 {
			edits, imports := part.finish(checksTypes)
			code, f.Edits, f.imports = append(code, edits...), append(f.Edits, imports.edits...), append(f.imports, imports)
		}
	}
	if len(code) == 0 {
		b.Withhold(tangled)
	}
	if b.withheld != "" {
		return nil
	}
	f.Edits = append(f.Edits, code...)
	for _, d := range b.declares {
		b.editor.declared[d] = true
	}
	return f
}

// finish lays out the edits to the builder's file, and makes its imports match.
func (b *Builder) finish(checksTypes bool) (code []analysis.TextEdit, imports importChange) {
	slices.SortStableFunc(b.splices, compareSplices)
	splices, before, after, ok := b.file.layOut(b.splices)
	if !ok {
		b.Withhold(tangled)
		return nil, imports
	}
	if checksTypes {
		if problem := b.typeError(after); problem != "" {
			b.Withhold(fmt.Sprintf(wouldNotCompile, problem))
		}
	}
	uses := references([]byte(header + after))
	for r, count := range references([]byte(header + before)) {
		uses[r] -= count
	}
	adds := slices.DeleteFunc(b.imports, func(s importSpec) bool { return uses[reference{name: s.name, qualifier: true}] <= 0 })
	for _, s := range splices {
		code = append(code, b.file.textEdit(s))
	}
	return code, b.file.changeImports(adds, uses)
}

// Range returns the range from pos up to end.
func Range(pos, end token.Pos) analysis.Range { return span{pos, end} }

func (s span) Pos() token.Pos { return s.pos }
func (s span) End() token.Pos { return s.end }

// usable withholds the fix unless r lies in its file.
func (b *Builder) usable(r analysis.Range) bool {
	if f := b.file; r.Pos() < f.syntax.FileStart || r.End() > f.syntax.FileEnd || r.End() < r.Pos() {
		b.Withhold(otherFile)
	}
	return b.withheld == ""
}

// Text returns the source of a node or range, with the edits made inside it so far.
func (b *Builder) Text(r analysis.Range) string {
	if !b.usable(r) {
		return ""
	}
	start, end := b.file.offset(r.Pos()), b.file.offset(r.End())
	inner := slices.DeleteFunc(slices.Clone(b.splices), func(s Splice) bool { return !s.inside(start, end) })
	slices.SortStableFunc(inner, compareSplices)
	text, err := splice(b.file.src, start, end, inner)
	if err != nil {
		b.Withhold(noPlace)
	}
	return withoutCR(string(text))
}

// inside reports whether s edits the range. An insertion at either end does not.
func (s Splice) inside(start, end int) bool {
	return start <= s.Start && s.End <= end && s.End > start && s.Start < end
}

// Replace puts text in the place of a node or range, and of the edits made
// inside it so far; pass them on with [Builder.Text].
func (b *Builder) Replace(r analysis.Range, text string) {
	if !b.usable(r) {
		return
	}
	start, end := b.file.offset(r.Pos()), b.file.offset(r.End())
	b.splices = slices.DeleteFunc(b.splices, func(s Splice) bool { return s.inside(start, end) })
	b.splices = append(b.splices, Splice{start, end, text})
}

// Insert puts text at pos, after what was inserted there before.
func (b *Builder) Insert(pos token.Pos, text string) { b.Replace(span{pos, pos}, text) }

// Claim keeps other fixes out of a node or range whose meaning this one
// changes or relies on, such as statements that it wraps in a closure.
func (b *Builder) Claim(r analysis.Range) { b.claims = append(b.claims, span{r.Pos(), r.End()}) }

// Lines returns the range of the statements, fields or declarations from first
// to last, with the comment above the first and the one beside the last.
func (b *Builder) Lines(first, last inspector.Cursor) analysis.Range {
	r := span{first.Node().Pos(), last.Node().End()}
	if !b.usable(r) {
		return r
	}
	start, end := b.file.extent(first.Node(), last.Node())
	return span{b.file.tok.Pos(start), b.file.tok.Pos(end)}
}

// InsertBefore puts lines above a statement, field or declaration and its comment.
func (b *Builder) InsertBefore(c inspector.Cursor, lines string) {
	b.Insert(b.Lines(b.listed(c), c).Pos(), lines+separator(c))
}

// InsertAfter puts lines below a statement, field or declaration.
func (b *Builder) InsertAfter(c inspector.Cursor, lines string) {
	b.Insert(b.Lines(b.listed(c), c).End(), separator(c)+lines)
}

func separator(c inspector.Cursor) string {
	if _, ok := c.Node().(ast.Decl); ok {
		return "\n\n"
	}
	return "\n"
}

// listed withholds the fix unless c is an element of a list, which the init
// statement of an if and the statement under a label are not.
func (b *Builder) listed(c inspector.Cursor) inspector.Cursor {
	if c.ParentEdgeIndex() < 0 {
		b.Withhold(noPlace)
	}
	return c
}

// Prepend puts lines at the top of a block.
func (b *Builder) Prepend(block *ast.BlockStmt, lines string) {
	if !b.usable(block) {
		return
	}
	f := b.file
	at := f.withTrailing(f.offset(block.Lbrace) + 1)
	if !f.blank(at, f.lineEnd(at)) {
		lines += "\n"
	}
	b.Insert(f.tok.Pos(at), "\n"+lines)
}

// Append puts lines at the bottom of a block, struct or composite literal,
// given the position of its closing brace.
func (b *Builder) Append(brace token.Pos, lines string) {
	if b.usable(span{brace, brace}) && !b.file.startsLine(b.file.offset(brace)) {
		lines = "\n" + lines
	}
	b.Insert(brace, lines+"\n")
}

// CutLines removes the sibling statements or declarations from first to last,
// and returns them with their comments, to be put elsewhere.
func (b *Builder) CutLines(first, last inspector.Cursor) string {
	r := b.Lines(b.listed(first), last)
	text := b.Text(r)
	b.remove(r)
	return text
}

// Delete removes a statement, and leaves the comments around it in its place.
func (b *Builder) Delete(c inspector.Cursor) {
	n, r := c.Node(), b.Lines(b.listed(c), c)
	if comments := strings.TrimSpace(b.Text(span{r.Pos(), n.Pos()}) + b.Text(span{n.End(), r.End()})); comments != "" {
		b.Replace(r, comments)
	} else {
		b.remove(r)
	}
}

// remove deletes r and the line break that would be left behind.
func (b *Builder) remove(r analysis.Range) {
	if !b.usable(r) {
		return
	}
	f := b.file
	start, end := f.offset(r.Pos()), f.offset(r.End())
	b.Replace(r, "")
	if f.startsLine(start) && f.blank(end, f.lineEnd(end)) {
		b.splices[len(b.splices)-1].Text = removedLine
	}
}

// Comments returns the comments in a range, each on a line of its own.
func (b *Builder) Comments(r analysis.Range) string {
	var lines strings.Builder
	groups := b.file.syntax.Comments
	first, _ := slices.BinarySearchFunc(groups, r.Pos(), func(g *ast.CommentGroup, pos token.Pos) int { return int(g.Pos() - pos) })
	for _, group := range groups[first:] {
		if group.Pos() >= r.End() {
			break
		}
		for _, c := range group.List {
			lines.WriteString(c.Text + "\n")
		}
	}
	return lines.String()
}

// Operator returns the range of an assignment's = or :=.
func Operator(assign *ast.AssignStmt) analysis.Range {
	return span{assign.TokPos, assign.TokPos + token.Pos(len(assign.Tok.String()))}
}
