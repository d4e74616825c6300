package fix

import (
	"fmt"
	"path/filepath"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// CheckTests fails if changes that were made without a look at the tests would
// break them, unless some are broken already.
func CheckTests(dir, tags string, changes []Change) error {
	texts := make(map[string][]byte)
	var dirs []string
	for _, c := range changes {
		texts[c.Path], dirs = c.New, append(dirs, filepath.Dir(c.Path))
	}
	if len(dirs) == 0 {
		return nil
	}
	program := soundProgram(load.Options{Dir: dir, Patterns: dirs, Tags: tags, Tests: true})
	if program == nil {
		return nil
	}
	if err := program.Edit(texts); err != nil {
		return err
	}
	if err := program.Check(typesOnly); err != nil {
		return fmt.Errorf("the fixes would break tests, so no file was changed; run without -test=false:\n%w", err)
	}
	return nil
}

// soundProgram returns nil unless the program loads and type-checks.
func soundProgram(options load.Options) *load.Program {
	if program, err := load.List(options); err == nil && program.Check(typesOnly) == nil {
		return program
	}
	return nil
}

func typesOnly(*load.Unit) error { return nil }
