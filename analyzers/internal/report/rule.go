// Package report turns a rule's findings into diagnostics. It drops those in
// generated, excluded and ignored code, joins the routes to one bug, and decides
// which fixes are offered. A rule's author needs [Rule] and [Finding].
package report

import (
	"go/parser"
	"go/token"
	"reflect"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/ignore"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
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
	// Exported, if set, returns the chains that the package leaves to its importers
	// to report. An ignore comment on one is in use, although no finding here shows it.
	Exported func(*analysis.Pass) []chain.Chain
}

// Analyzer returns the analyzer that runs the rule.
//
// It is the last of three steps. A finder calls Find and keeps what may be
// reported; a chooser picks the fixes to offer; this one reports. See [Join].
func (r Rule) Analyzer() *analysis.Analyzer {
	finder := &analysis.Analyzer{
		Name:       r.Name + "finder",
		Doc:        "find the bugs that " + r.Name + " reports",
		Requires:   append([]*analysis.Analyzer{settings.Analyzer, sourcesAnalyzer, ignore.Analyzer}, r.Requires...),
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
