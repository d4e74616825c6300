package edit

import (
	"cmp"
	"go/ast"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// An importSpec is an import that a fix adds.
type importSpec struct {
	path, name string
	renamed    bool
}

func (s importSpec) String() string {
	if s.renamed {
		return s.name + " " + strconv.Quote(s.path)
	}
	return strconv.Quote(s.path)
}

// An importChange is what one fix does to the imports of a file.
type importChange struct {
	file  *file
	edits []analysis.TextEdit
	// uses says how many more times, or fewer, the file uses each import.
	uses map[*ast.ImportSpec]int
	// drops are the imports that the fix leaves unused, and so deletes.
	drops []*ast.ImportSpec
	// reshapes says that the edits do more than add and delete lines of
	// existing groups, so that they do not mix with those of another fix.
	reshapes bool
}

func (f *file) changeImports(adds []importSpec, uses map[reference]int) importChange {
	c := importChange{file: f, uses: map[*ast.ImportSpec]int{}}
	for _, spec := range f.syntax.Imports {
		if n := f.usesOf(spec, uses); n != 0 {
			if c.uses[spec] = n; n+f.usesOf(spec, f.uses()) == 0 {
				c.drops = append(c.drops, spec)
			}
		}
	}
	if len(adds)+len(c.drops) == 0 {
		return c
	}
	slices.SortFunc(adds, func(a, b importSpec) int { return cmp.Compare(a.path, b.path) })
	var splices []Splice
	if groups := f.importGroups(); groups != nil && len(c.drops) < len(f.syntax.Imports) {
		splices, c.reshapes = f.editBlock(groups, adds, c.drops)
	} else {
		splices, c.reshapes = []Splice{f.rewriteImports(adds, c.drops)}, true
	}
	slices.SortStableFunc(splices, compareSplices)
	for _, s := range splices {
		c.edits = append(c.edits, f.textEdit(s))
	}
	return c
}

// An importGroup is a run of imports on adjacent lines, which gofmt keeps sorted.
type importGroup []*ast.ImportSpec

// importGroups returns the groups of a file whose imports all stand on lines of
// their own inside parentheses, and nil for any other.
func (f *file) importGroups() []importGroup {
	var groups []importGroup
	next := -1
	for _, spec := range f.syntax.Imports {
		start, end := f.offset(spec.Pos()), f.withTrailing(f.offset(spec.End()))
		if !f.startsLine(start) || !f.blank(end, f.lineEnd(end)) {
			return nil
		}
		if f.lineStart(start) != next {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], spec)
		next = f.nextLine(end)
	}
	return groups
}

// importLines returns the offsets of the whole lines of an import and its comments.
func (f *file) importLines(spec *ast.ImportSpec) (start, end int) {
	start, end = f.extent(spec, spec)
	return f.lineStart(start), f.nextLine(end)
}

// editBlock adds and deletes lines, and reports whether it opens a new group.
func (f *file) editBlock(groups []importGroup, adds []importSpec, drops []*ast.ImportSpec) (splices []Splice, opens bool) {
	grows := map[int]bool{}
	var first, last string // new groups
	for _, spec := range adds {
		line := "\t" + spec.String() + "\n"
		switch i := f.groupFor(spec.path, groups); {
		case i >= 0:
			at := f.placeIn(groups[i], spec)
			splices, grows[i] = append(splices, Splice{at, at, line}), true
		case f.standard(spec.path):
			first += line
		default:
			last += line
		}
	}
	if first != "" {
		at, _ := f.importLines(groups[0][0])
		splices = append(splices, Splice{at, at, first + "\n"})
	}
	if last != "" {
		_, at := f.importLines(f.syntax.Imports[len(f.syntax.Imports)-1])
		splices = append(splices, Splice{at, at, "\n" + last})
	}
	stays := func(spec *ast.ImportSpec) bool { return !slices.Contains(drops, spec) }
	staysAbove := false
	for i, group := range groups {
		if grows[i] || slices.ContainsFunc(group, stays) {
			staysAbove = true
		} else {
			splices = append(splices, f.gapBeside(group, staysAbove)...)
		}
	}
	for _, spec := range drops {
		start, end := f.importLines(spec)
		splices = append(splices, Splice{start, end, ""})
	}
	return splices, first+last != ""
}

// gapBeside returns the deletion of the blank line above or below a group, if there is one.
func (f *file) gapBeside(group importGroup, above bool) []Splice {
	_, start := f.importLines(group[len(group)-1])
	end := f.nextLine(start)
	if above {
		end, _ = f.importLines(group[0])
		start = f.lineStart(end - 1)
	}
	if !f.blank(start, end) {
		return nil
	}
	return []Splice{{start, end, ""}}
}

// groupFor returns the index of the group with the import most like path, or -1.
func (f *file) groupFor(path string, groups []importGroup) int {
	best, bestScore := -1, -1
	for i, group := range groups {
		for _, spec := range group {
			other := pathOf(spec)
			if f.standard(other) != f.standard(path) {
				continue
			}
			score := 2 * sharedSegments(path, other)
			if f.local(other) == f.local(path) {
				score++
			}
			if score > bestScore {
				best, bestScore = i, score
			}
		}
	}
	return best
}

func (f *file) placeIn(group importGroup, spec importSpec) int {
	for _, other := range group {
		name := ""
		if other.Name != nil {
			name = other.Name.Name
		}
		if cmp.Or(cmp.Compare(pathOf(other), spec.path), cmp.Compare(name, spec.name)) > 0 {
			start, _ := f.importLines(other)
			return start
		}
	}
	_, end := f.importLines(group[len(group)-1])
	return end
}

// rewriteImports writes the imports anew as a block.
func (f *file) rewriteImports(adds []importSpec, drops []*ast.ImportSpec) Splice {
	var lines []string
	for _, spec := range adds {
		lines = append(lines, spec.String())
	}
	start := f.lineEnd(f.offset(f.syntax.Name.End()))
	s := Splice{Start: start, End: start}
	for _, spec := range f.syntax.Imports {
		start, end := f.offset(spec.Pos()), f.withTrailing(f.offset(spec.End()))
		if !slices.Contains(drops, spec) {
			lines = append(lines, string(f.src[start:end]))
		}
		decl := f.syntax.Decls[f.declAt(start)]
		s.End = f.withTrailing(f.offset(decl.End()))
	}
	// Comments between the imports go above the block.
	for _, group := range f.syntax.Comments {
		if at := f.offset(group.Pos()); s.Start < at && at < s.End && f.startsLine(at) {
			s.Text += "\n" + string(f.src[at:f.commentEnd(group)])
		}
	}
	if block, _ := formatDecls([]byte(s.Text + "\n" + importBlock(lines))); len(block) > 0 {
		s.Text = "\n\n" + string(block)
	}
	return s
}

func importBlock(specs []string) string {
	if len(specs) == 0 {
		return ""
	}
	var standard, others string
	for _, spec := range specs {
		if _, path, _ := strings.Cut(spec, `"`); hasHost(path[:max(0, strings.Index(path, `"`))]) {
			others += spec + "\n"
		} else {
			standard += spec + "\n"
		}
	}
	return "import (\n" + strings.TrimSpace(standard+"\n"+others) + "\n)"
}

var importLine = regexp.MustCompile(`^\t(?:\S+ )?"([^"]+)"\r?\n$`)

// compareImportLines orders lines that are inserted at one spot of an import
// group. Other texts are equal.
func compareImportLines(a, b string) int {
	x, y := importLine.FindStringSubmatch(a), importLine.FindStringSubmatch(b)
	if x == nil || y == nil {
		return 0
	}
	return cmp.Compare(x[1], y[1])
}

func pathOf(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return path
}

func hasHost(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return strings.Contains(first, ".")
}

func (f *file) standard(path string) bool { return !hasHost(path) && !f.local(path) }

func (f *file) local(path string) bool { return within(path, f.module) }

// within reports whether path is root or lies below it.
func within(path, root string) bool { return strings.HasPrefix(path+"/", root+"/") }

func sharedSegments(a, b string) int {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	n := 0
	for n < min(len(x), len(y)) && x[n] == y[n] {
		n++
	}
	return n
}
