package command

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/manual"
)

// explain lists the rules, or describes the one that is named.
func explain(w io.Writer, args []string) error {
	if len(args) > 1 {
		return errors.New("explain takes one rule")
	}
	all := analyzers.All()
	if len(args) == 0 {
		_, err := fmt.Fprintf(w, "%s\nRun \"ctrlvet explain RULE\" for examples and fixes.\n", manual.Index(all))
		return err
	}
	var names []string
	for _, rule := range all {
		if rule.Name == args[0] {
			_, err := io.WriteString(w, manual.Text(rule))
			return err
		}
		names = append(names, rule.Name)
	}
	return fmt.Errorf("unknown rule %q; the rules are %s", args[0], strings.Join(names, ", "))
}
