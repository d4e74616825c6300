// Package report turns a rule's findings into diagnostics. It drops those in
// generated, excluded and ignored code, and decides which fixes are offered.
package report

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

const pages = "https://github.com/ctrlvet/ctrlvet/blob/main/docs/"

// A Rule defines one analyzer.
type Rule struct {
	Name string
	// Doc is the text of the rule's doc.go.
	Doc string
	// InTests says whether the rule reports in _test.go files.
	InTests  bool
	Requires []*analysis.Analyzer
	// Find is called only for the packages that ctrlvet reads.
	Find func(*analysis.Pass) []Finding
}

// A Finding is one fault.
type Finding struct {
	At analysis.Range
	// Message is one lower-case sentence; the rule's name is added to it.
	Message string
	// Chain names the functions that lead from cause to effect.
	Chain []string
	Fix   *edit.Fix
}

// Analyzer returns the analyzer that runs the rule.
//
// It is the last of three steps. A finder calls Find and keeps what may be
// reported; a chooser picks the fixes to offer; this one reports. See [Join].
func (r Rule) Analyzer() *analysis.Analyzer {
	finder := &analysis.Analyzer{
		Name:       r.Name + "finder",
		Doc:        "find the faults that " + r.Name + " reports",
		Requires:   append([]*analysis.Analyzer{settings.Analyzer, sourcesAnalyzer}, r.Requires...),
		ResultType: reflect.TypeFor[*found](),
		Run:        r.find,
	}
	return &analysis.Analyzer{
		Name:       r.Name,
		Doc:        helpText(r.Doc),
		URL:        pages + "rules/" + r.Name + ".md",
		Requires:   []*analysis.Analyzer{finder, newChooser([]*analysis.Analyzer{finder})},
		ResultType: reflect.TypeFor[[]Report](),
		Run:        reportChosen,
	}
}

// helpText returns the package comment of a doc.go file, from the rule's name on.
func helpText(docFile string) string {
	file, err := parser.ParseFile(token.NewFileSet(), "doc.go", docFile, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		return docFile
	}
	return strings.TrimPrefix(file.Doc.Text(), "Package ")
}

// found is what one rule has to report in one package.
type found struct {
	rule     string
	ran      bool
	findings []located
	matched  map[mention]bool
}

type located struct {
	Finding
	src      *source
	withheld bool // the fix is unsafe, and not asked for
}

func (r Rule) find(pass *analysis.Pass) (any, error) {
	s := settings.Of(pass)
	result := &found{rule: r.Name, ran: s.Covers(pass) && s.Enabled(r.Name), matched: make(map[mention]bool)}
	if !result.ran {
		return result, nil
	}
	files := pass.ResultOf[sourcesAnalyzer].(sources)
	for _, f := range inOrder(pass.Fset, r.Find(pass)) {
		src := files[pass.Fset.File(f.At.Pos())]
		if src == nil {
			return nil, fmt.Errorf("%s reported outside package %s: %s", r.Name, pass.Pkg.Path(), f.Message)
		}
		if src.generated || src.isTest() && !r.InTests || s.Excludes(r.Name, src.name) {
			continue
		}
		by := src.silence(r.Name, f.At.Pos(), result.matched)
		if by == byIgnore || by == byNolint && !s.DriverReadsNolint {
			continue
		}
		// The driver drops a finding under //nolint, so its fix must not displace
		// another. In a cgo file the edits would land in cgo's copy.
		if by == byNolint || src.cgo {
			f.Fix = nil
		}
		result.findings = append(result.findings, located{f, src, f.Fix != nil && f.Fix.Check != "" && !s.UnsafeFixes})
	}
	return result, nil
}

// inOrder sorts findings by file and position, and drops repeats. Positions
// alone would not do: drivers parse a package's files in any order.
func inOrder(fset *token.FileSet, findings []Finding) []Finding {
	file := func(f Finding) string { return fset.PositionFor(f.At.Pos(), false).Filename }
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(file(a), file(b)), cmp.Compare(a.At.Pos(), b.At.Pos()), strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool {
		return a.At.Pos() == b.At.Pos() && a.Message == b.Message
	})
}
