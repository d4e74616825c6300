package report

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/ignore"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
	"github.com/ctrlvet/ctrlvet/internal/spell"
)

const ignoreDoc = `ignore reports //ctrlvet:ignore comments that are malformed or match nothing.

A comment names one or more rules and gives a reason:

	//ctrlvet:ignore <rule>[,<rule>] <reason>

It covers its own line if it follows code, and otherwise the statement or
function below it. One without a reason silences nothing. One that matches no
finding of a rule that is on would hide the next bug there, so remove it.
`

func newIgnoreCheck(finders []*analysis.Analyzer, known []string) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       "ignore",
		Doc:        ignoreDoc,
		URL:        pages + "settings.md#ignore-comments",
		Requires:   append([]*analysis.Analyzer{settings.Analyzer, sourcesAnalyzer, ignore.Analyzer}, finders...),
		ResultType: reflect.TypeFor[[]Report](),
		Run: func(pass *analysis.Pass) (any, error) {
			return checkIgnores(pass, foundBy(pass, finders), known), nil
		},
	}
}

func checkIgnores(pass *analysis.Pass, rules []*found, known []string) []Report {
	s, files := settings.Of(pass), sourcesOf(pass).byName
	var reports []Report
	for _, name := range slices.Sorted(maps.Keys(files)) {
		src := files[name]
		comments := ignore.Of(pass).Own[src.file]
		if len(comments) == 0 || src.generated || s.Excludes(pass.Analyzer.Name, name) {
			continue
		}
		on := slices.DeleteFunc(slices.Clone(rules), func(f *found) bool { return !f.ran || s.Excludes(f.rule, name) })
		for _, c := range comments {
			at := chain.PlaceOf(pass.Fset, c.Node)
			for _, p := range problems(c, known, on) {
				route := Route{Place: at, Function: src.function(c.Node.Pos()), Cause: p.cause, Message: tagged(p.message, pass.Analyzer.Name)}
				g := group{Bug: Bug{Cause: p.cause, Origin: at, Harm: at}, at: c.Node, place: at, src: src, routes: []Route{route}}
				r := g.report(false)
				pass.Report(r.Diagnostic)
				reports = append(reports, r)
			}
		}
	}
	return reports
}

type problem struct{ cause, message string }

// problems describes what is wrong with a comment, given the rules that are on in its file.
func problems(c *ignore.Comment, known []string, on []*found) []problem {
	if c.Nolint {
		return nil
	}
	if len(c.Rules) == 0 {
		return []problem{{"no-rule", "the ignore comment names no rule, so it silences nothing; write //ctrlvet:ignore <rule> <reason>"}}
	}
	var list []problem
	for _, rule := range c.Rules {
		excuse := ignore.Excuse{Lines: c.Lines, Rule: rule}
		add := func(kind, format string, args ...any) {
			list = append(list, problem{kind + " " + rule, fmt.Sprintf(format, args...)})
		}
		switch {
		case !slices.Contains(known, rule):
			add("unknown", "the ignore comment names the unknown rule %q, which silences nothing; did you mean %s?", rule, spell.Nearest(rule, known))
		case c.Reason == "":
			add("no-reason", "the ignore comment for %s gives no reason, so it silences nothing; say why after the rule's name", rule)
		case slices.ContainsFunc(on, func(f *found) bool { return f.rule == rule && !f.matched[excuse] }):
			add("unused", "the ignore comment for %s matches no finding, so it is unused and would hide the next one; remove it", rule)
		}
	}
	return list
}
