package output

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/ctrlvet/ctrlvet/internal/printable"
)

// excerpt fits a source line into room cells, keeping the start of the marked
// bytes in view. It returns the cell at which they start, and how many they fill.
func excerpt(line string, start, end, room int) (text string, offset, length int) {
	start = min(start, len(line))
	end = min(max(start, end), len(line))
	show := func(s string) string { return printable.Line(strings.ReplaceAll(s, "\t", " ")) }
	before := show(strings.TrimLeft(line[:start], "\uFEFF \t"))
	marked, after := show(line[start:end]), show(line[end:])
	if spare := max(room-cells(marked+after), room/3); cells(before) > spare {
		before = "…" + before[len(fit(before, cells(before)-spare+2)):]
	}
	text = before + marked + after
	if cells(text) > room {
		text = fit(text, room-1) + "…"
	}
	offset = cells(before)
	return text, offset, max(1, min(cells(marked), cells(text)-offset))
}

// fit returns the longest prefix of text that fills at most room cells.
func fit(text string, room int) string {
	for i, r := range text {
		if room -= cells(string(r)); room < 0 {
			return text[:i]
		}
	}
	return text
}

// cells returns how many columns of a terminal the text fills.
func cells(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
