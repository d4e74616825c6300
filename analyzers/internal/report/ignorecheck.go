package report

import (
	"fmt"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/spell"
)

const ignoreDoc = `ignore reports //ctrlvet:ignore comments that are malformed or match nothing.

A comment names one or more rules and gives a reason:

	//ctrlvet:ignore <rule>[,<rule>] <reason>

It covers its own line if it follows code, and otherwise the statement or
function below it. One without a reason silences nothing. One that matches no
finding of a rule that is on would hide the next fault there, so remove it.
`

func newIgnoreCheck(finders []*analysis.Analyzer, known []string) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       "ignore",
		Doc:        ignoreDoc,
		URL:        pages + "settings.md#ignore-comments",
		Requires:   append([]*analysis.Analyzer{settings.Analyzer, sourcesAnalyzer}, finders...),
		ResultType: reflect.TypeFor[[]Report](),
		Run: func(pass *analysis.Pass) (any, error) {
			return checkIgnores(pass, foundBy(pass, finders), known), nil
		},
	}
}

func checkIgnores(pass *analysis.Pass, rules []*found, known []string) []Report {
	s := settings.Of(pass)
	files := pass.ResultOf[sourcesAnalyzer].(sources)
	var reports []Report
	for _, file := range pass.Files {
		src := files[pass.Fset.File(file.FileStart)]
		if src == nil || len(src.ignores) == 0 || s.Excludes(pass.Analyzer.Name, src.name) {
			continue
		}
		on := slices.DeleteFunc(slices.Clone(rules), func(f *found) bool { return !f.ran || s.Excludes(f.rule, src.name) })
		for _, ig := range src.ignores {
			for _, message := range ig.problems(known, on) {
				reports = append(reports, emit(pass, located{Finding: Finding{At: ig.comment, Message: message}, src: src}, nil))
			}
		}
	}
	return reports
}

// problems describes what is wrong with the comment, given the rules that are on in its file.
func (ig *ignore) problems(known []string, on []*found) []string {
	if ig.nolint {
		return nil
	}
	if len(ig.rules) == 0 {
		return []string{"the ignore comment names no rule, so it silences nothing; write //ctrlvet:ignore <rule> <reason>"}
	}
	var messages []string
	for _, rule := range ig.rules {
		switch {
		case !slices.Contains(known, rule):
			messages = append(messages, fmt.Sprintf("the ignore comment names the unknown rule %q, which silences nothing; did you mean %s?", rule, spell.Nearest(rule, known)))
		case ig.reason == "":
			messages = append(messages, fmt.Sprintf("the ignore comment for %s gives no reason, so it silences nothing; say why after the rule's name", rule))
		case slices.ContainsFunc(on, func(f *found) bool { return f.rule == rule && !f.matched[mention{ig, rule}] }):
			messages = append(messages, fmt.Sprintf("the ignore comment for %s matches no finding, so it is unused and would hide the next one; remove it", rule))
		}
	}
	return messages
}
