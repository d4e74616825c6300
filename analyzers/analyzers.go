// Package analyzers lists ctrlvet's rules.
package analyzers

import "golang.org/x/tools/go/analysis"

// All returns every rule.
func All() []*analysis.Analyzer {
	return []*analysis.Analyzer{}
}
