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

// An importPlan holds the edits for each import that a set of fixes adds or orphans.
type importPlan struct {
	add    map[importSpec][]Splice
	remove map[*ast.ImportSpec][]Splice
}

// editsFor returns the share of the plan that goes with one fix.
func (p importPlan) editsFor(fix *Fix) []analysis.TextEdit {
	var splices []Splice
	for _, spec := range fix.adds {
		splices = append(splices, p.add[spec]...)
	}
	for _, spec := range fix.file.syntax.Imports {
		if p.remove[spec] != nil && fix.file.usesOf(spec, fix.uses) < 0 {
			splices = append(splices, p.remove[spec]...)
		}
	}
	var edits []analysis.TextEdit
	for _, s := range splices {
		if e := fix.file.textEdit(s); !containsEdit(edits, e) {
			edits = append(edits, e)
		}
	}
	return edits
}

func (f *file) planImports(fixes []*Fix) importPlan {
	p := importPlan{map[importSpec][]Splice{}, map[*ast.ImportSpec][]Splice{}}
	change := map[reference]int{}
	for _, fix := range fixes {
		for _, spec := range fix.adds {
			p.add[spec] = nil
		}
		for r, count := range fix.uses {
			change[r] += count
		}
	}
	for _, spec := range f.syntax.Imports {
		if n := f.usesOf(spec, change); n < 0 && n+f.usesOf(spec, f.uses()) == 0 {
			p.remove[spec] = nil
		}
	}
	if len(p.add)+len(p.remove) == 0 {
		return p
	}
	if groups := f.importGroups(); groups != nil && len(p.remove) < len(f.syntax.Imports) {
		f.editBlock(p, groups)
	} else {
		f.rewriteImports(p)
	}
	return p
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

// editBlock plans one edit per import, so that each fix can carry just its own.
func (f *file) editBlock(p importPlan, groups []importGroup) {
	grows := map[int]bool{}
	for spec := range p.add {
		line := "\t" + spec.String() + "\n"
		i := f.groupFor(spec.path, groups)
		switch {
		case i >= 0:
			at := f.placeIn(groups[i], spec)
			p.add[spec], grows[i] = []Splice{{at, at, line}}, true
		case f.standard(spec.path):
			at, _ := f.importLines(groups[0][0])
			p.add[spec] = []Splice{{at, at, line}, {at, at, "\n"}}
		default:
			_, at := f.importLines(f.syntax.Imports[len(f.syntax.Imports)-1])
			p.add[spec] = []Splice{{at, at, "\n"}, {at, at, line}}
		}
	}
	stays := func(spec *ast.ImportSpec) bool { _, goes := p.remove[spec]; return !goes }
	staysAbove := false
	for i, group := range groups {
		var gap []Splice
		if grows[i] || slices.ContainsFunc(group, stays) {
			staysAbove = true
		} else {
			gap = f.gapBeside(group, staysAbove)
		}
		for _, spec := range group {
			if start, end := f.importLines(spec); !stays(spec) {
				p.remove[spec] = append([]Splice{{start, end, ""}}, gap...)
			}
		}
	}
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

// rewriteImports plans one edit, shared by all imports, that writes them anew as a block.
func (f *file) rewriteImports(p importPlan) {
	var lines []string
	for spec := range p.add {
		lines = append(lines, spec.String())
	}
	start := f.lineEnd(f.offset(f.syntax.Name.End()))
	s := Splice{Start: start, End: start}
	for _, spec := range f.syntax.Imports {
		start, end := f.offset(spec.Pos()), f.withTrailing(f.offset(spec.End()))
		if _, goes := p.remove[spec]; !goes {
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
	for spec := range p.add {
		p.add[spec] = []Splice{s}
	}
	for spec := range p.remove {
		p.remove[spec] = []Splice{s}
	}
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

var importLine = regexp.MustCompile(`^(?:\t(?:\S+ )?"([^"]+)")?\r?\n$`)

// compareImportLines orders lines that are inserted at one spot of an import
// block: the standard library, a blank line, the rest. Other texts are equal.
func compareImportLines(a, b string) int {
	x, y := importLine.FindStringSubmatch(a), importLine.FindStringSubmatch(b)
	if x == nil || y == nil {
		return 0
	}
	rank := func(path string) int {
		switch {
		case path == "":
			return 1
		case hasHost(path):
			return 2
		}
		return 0
	}
	return cmp.Or(cmp.Compare(rank(x[1]), rank(y[1])), cmp.Compare(x[1], y[1]))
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
