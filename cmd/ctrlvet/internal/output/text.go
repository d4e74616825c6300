// Package output writes findings in each of the command's formats.
package output

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// Lines writes one line for each finding, as compilers do.
func Lines(w io.Writer, findings []check.Finding) error {
	var out strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&out, "%s: %s\n", place(f), Printable(f.Message))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func place(f check.Finding) string {
	return fmt.Sprintf("%s:%d:%d", Printable(f.File), f.Start.Line, f.Start.Column)
}

// Printable escapes what would break a line, steer a terminal or reorder text.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Count returns "1 finding" or "2 findings".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
