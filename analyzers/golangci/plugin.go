// Package golangci makes ctrlvet a module plugin of golangci-lint. Importing it
// registers the linter "ctrlvet", whose settings have the keys of .ctrlvet.yaml.
package golangci

import (
	"os"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

func init() {
	register.Plugin("ctrlvet", newPlugin)
}

type plugin struct {
	settings *analyzers.Settings
}

func newPlugin(raw any) (register.LinterPlugin, error) {
	settings, err := analyzers.DecodeSettings(raw)
	if err != nil {
		return nil, err
	}
	return plugin{settings}, nil
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if err := p.settings.CheckExclusions(dir); err != nil {
		return nil, err
	}
	return analyzers.Configure(p.settings)
}

func (plugin) GetLoadMode() string {
	return register.LoadModeTypesInfo
}
