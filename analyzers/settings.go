package analyzers

import "github.com/ctrlvet/ctrlvet/analyzers/internal/settings"

// Settings are the choices that change what the rules report.
// The zero value holds the defaults.
type Settings = settings.Settings

// ParseSettings reads the text of a .ctrlvet.yaml file.
// Errors start with name and the line.
func ParseSettings(name string, text []byte) (*Settings, error) {
	return settings.Parse(name, text, ruleNames())
}

// DecodeSettings reads the same keys as [ParseSettings] from the maps and
// slices that golangci-lint hands to a plugin. It leaves //nolint comments to
// golangci-lint, which would otherwise call them unused.
func DecodeSettings(value any) (*Settings, error) {
	s, err := settings.Decode(value, ruleNames())
	if err != nil {
		return nil, err
	}
	s.Golangci = true
	return s, nil
}

// StrictRules returns the names of the rules that have a strict setting.
func StrictRules() []string { return settings.StrictRules }
