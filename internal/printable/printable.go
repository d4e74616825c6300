// Package printable keeps users' text, such as file names and source code,
// from steering the terminal or the CI runner that it is shown in. All that
// ctrlvet prints passes through here, except for a patch in a pipe.
package printable

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// command matches the start of an order to a runner: GitHub's "::" at the start
// of a line, and the "##[" and "##vso[" of Azure, GitHub and TeamCity anywhere.
var command = regexp.MustCompile(`^[\s\pZ]*::|##\w*\[`)

// Line escapes what would break the line, steer a terminal or a runner, or
// reorder text. Text that is escaped already stays as it is.
func Line(text string) string { return escape(text, "", goEscape) }

// Text is like [Line], but keeps line breaks and tabs.
func Text(text string) string { return byLine(text, goEscape) }

// JSON is like [Text] for an encoded document, whose value stays the same.
func JSON(document string) string { return byLine(document, jsonEscape) }

func byLine(text string, spell func(rune) string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = escape(line, "\t", spell)
	}
	return strings.Join(lines, "\n")
}

func escape(line, keep string, spell func(rune) string) string {
	var out strings.Builder
	for _, r := range line {
		if unicode.IsGraphic(r) || strings.ContainsRune(keep, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(spell(r))
		}
	}
	return command.ReplaceAllStringFunc(out.String(), func(start string) string {
		last := len(start) - 1
		return start[:last] + spell(rune(start[last]))
	})
}

func goEscape(r rune) string {
	if unicode.IsGraphic(r) {
		return fmt.Sprintf(`\x%02x`, r)
	}
	return strings.Trim(strconv.QuoteRune(r), "'")
}

func jsonEscape(r rune) string {
	var out strings.Builder
	for _, unit := range utf16.AppendRune(nil, r) {
		fmt.Fprintf(&out, `\u%04x`, unit)
	}
	return out.String()
}
