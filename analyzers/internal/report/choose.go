package report

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// Join returns copies of the rules that share one chooser, so that their fixes
// can all be applied together: given two that overlap, go vet and golangci-lint
// silently apply neither. The earlier rule wins. The check of ignore comments
// comes last; known are the names that those may use.
func Join(rules []*analysis.Analyzer, known []string) []*analysis.Analyzer {
	var finders, joined []*analysis.Analyzer
	for _, rule := range rules {
		finders = append(finders, rule.Requires[0])
	}
	chooser := newChooser(finders)
	for i, rule := range rules {
		ranked := *rule
		ranked.Requires = []*analysis.Analyzer{finders[i], chooser}
		joined = append(joined, &ranked)
	}
	return append(joined, newIgnoreCheck(finders, known))
}

// chosen holds the fixes that are offered.
type chosen map[*edit.Fix]bool

func newChooser(finders []*analysis.Analyzer) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       "ctrlvetchooser",
		Doc:        "choose fixes that can be applied together",
		Requires:   finders,
		ResultType: reflect.TypeFor[chosen](),
		Run:        func(pass *analysis.Pass) (any, error) { return choose(foundBy(pass, finders)) },
	}
}

func foundBy(pass *analysis.Pass, finders []*analysis.Analyzer) []*found {
	var results []*found
	for _, finder := range finders {
		results = append(results, pass.ResultOf[finder].(*found))
	}
	return results
}

func choose(rules []*found) (chosen, error) {
	var kept edit.Set
	for _, rule := range rules {
		for _, g := range rule.groups {
			if g.fix == nil {
				continue
			}
			if err := rule.files.checkFix(g.fix); err != nil {
				return nil, fmt.Errorf("%s: the fix %q in %s %w", rule.rule, g.fix.Title, g.src.function(g.at.Pos()), err)
			}
			if !g.withheld {
				kept.Add(g.fix)
			}
		}
	}
	offered := make(chosen)
	for _, fix := range kept.Fixes {
		offered[fix] = true
	}
	return offered, nil
}

// checkFix rejects a fix that no driver could apply.
func (files *sources) checkFix(fix *edit.Fix) error {
	switch edited := files.editedBy(fix); {
	case len(edited) == 0:
		return errors.New("has no edits")
	case slices.Contains(edited, nil):
		return errors.New("edits another package")
	}
	return nil
}
