package fix

import (
	"fmt"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// CheckTests fails if changes that were made without a look at the tests would
// break them, unless they are broken already.
func CheckTests(code check.Group, changes []Change) error {
	texts := make(map[string][]byte)
	for _, c := range changes {
		texts[c.Path] = c.New
	}
	if err := code.TryOnTests(texts); err != nil {
		return fmt.Errorf("the fixes would break tests, so no file was changed; run without -test=false:\n%w", err)
	}
	return nil
}
