package vet

import (
	"encoding/json"
	"os"

	"golang.org/x/tools/go/analysis"
)

// reportAnyway makes a package that go vet wants only facts from report its
// findings too. The cache does not tell the two requests apart, so after
// "go vet ./b", "go vet ./..." would show nothing for what b imports.
func (u *unit) reportAnyway(rules []*analysis.Analyzer) ([]*analysis.Analyzer, error) {
	u.VetxOnly = false
	text, err := json.Marshal(u.Config)
	if err != nil {
		return nil, err
	}
	return rules, os.WriteFile(u.file, text, 0o600)
}
