package check

import (
	"cmp"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A Finding is a report that no longer needs the syntax tree.
type Finding struct {
	Rule    string
	Package string
	// Path is absolute. File is relative to the working directory, with slashes.
	Path, File string
	Start, End Position
	// Function is the enclosing declaration: Name, or Type.Method.
	Function string
	Message  string
	Chain    []string
	// Fix is nil if the rule knows none.
	Fix *Fix
	// Text is the content of the file that the positions refer to.
	Text *Text
}

// A Fix mends a finding, by edits to its file.
type Fix struct {
	Title  string
	Unsafe bool
	Status Status
	// Alone applies just this fix. Together is its part in applying all that are offered.
	Alone, Together []analyzers.Edit
}

// A Status says whether -fix applies a fix, or why not.
type Status string

// The statuses, as JSON output spells them.
const (
	Offered     Status = "offered"
	NeedsUnsafe Status = "needs-unsafe-fixes"
	// Deferred is for a fix that clashes with another, and waits for the next round.
	Deferred     Status = "deferred"
	InDependency Status = "in-dependency"
	// Rejected is for a fix that was tried and did not work.
	Rejected Status = "rejected"
)

// Fixable reports whether -fix would try to mend the finding.
func (f *Finding) Fixable() bool {
	return f.Fix != nil && (f.Fix.Status == Offered || f.Fix.Status == Deferred)
}

// CountFixes returns how many of the findings have a fix with one of the statuses.
func CountFixes(findings []Finding, statuses ...Status) int {
	n := 0
	for _, f := range findings {
		if f.Fix != nil && slices.Contains(statuses, f.Fix.Status) {
			n++
		}
	}
	return n
}

// newFinding converts a report. Texts holds the files that have been indexed so far.
func (c *Checker) newFinding(unit *load.Unit, rule string, r analyzers.Report, texts map[string]*Text) (Finding, error) {
	file := c.program.Fset.File(r.Pos)
	// Name the real file, whatever //line says, unless the file is cgo's copy.
	translated := !slices.Contains(unit.Files, file.Name())
	start, end := file.PositionFor(r.Pos, translated), file.PositionFor(cmp.Or(r.End, r.Pos), translated)
	if texts[start.Filename] == nil {
		content, err := unit.ReadFile(start.Filename)
		if err != nil {
			return Finding{}, err
		}
		texts[start.Filename] = NewText(content)
	}
	return Finding{
		Rule:     rule,
		Package:  unit.Subject,
		Path:     start.Filename,
		File:     Relative(c.dir, start.Filename),
		Start:    Position{start.Line, max(start.Column, 1)},
		End:      Position{end.Line, max(end.Column, 1)},
		Function: r.Function,
		Message:  r.Message,
		Chain:    r.Routes[0].Chain.Names(),
		Fix:      newFix(unit, file, r),
		Text:     texts[start.Filename],
	}, nil
}

func newFix(unit *load.Unit, file *token.File, r analyzers.Report) *Fix {
	if r.Fix == nil {
		return nil
	}
	fix := &Fix{Title: r.Fix.Title, Unsafe: r.Fix.Check != "", Alone: offsets(file, r.Fix.Edits)}
	switch {
	case !unit.Own:
		fix.Status = InDependency
	case r.Fix.Withheld:
		fix.Status = NeedsUnsafe
	case len(r.SuggestedFixes) == 0:
		fix.Status = Deferred
	default:
		fix.Status, fix.Together = Offered, offsets(file, r.SuggestedFixes[0].TextEdits)
	}
	return fix
}

func offsets(file *token.File, edits []analysis.TextEdit) []analyzers.Edit {
	var converted []analyzers.Edit
	for _, e := range edits {
		converted = append(converted, analyzers.Edit{Start: file.Offset(e.Pos), End: file.Offset(max(e.Pos, e.End)), Text: string(e.NewText)})
	}
	return converted
}

// Relative returns path as seen from dir, with slashes.
func Relative(dir, path string) string {
	if short, err := filepath.Rel(dir, path); err == nil {
		path = short
	}
	return filepath.ToSlash(path)
}

// Sort puts findings in the order of their places.
func Sort(findings []Finding) {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			strings.Compare(a.File, b.File),
			cmp.Compare(a.Start.Line, b.Start.Line),
			cmp.Compare(a.Start.Column, b.Start.Column),
			strings.Compare(a.Rule, b.Rule),
			strings.Compare(a.Message, b.Message),
		)
	})
}
