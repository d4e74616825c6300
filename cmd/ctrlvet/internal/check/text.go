package check

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf16"
)

// A Text is the content of a file, indexed by line. Findings in one file share it.
type Text struct {
	Bytes []byte
	// starts holds the offset of each line.
	starts []int
}

// A Position counts lines from 1, and columns from 1 in bytes.
type Position struct{ Line, Column int }

// NewText indexes content.
func NewText(content []byte) *Text {
	t := &Text{Bytes: content, starts: []int{0}}
	offset := 0
	for line := range bytes.Lines(content) {
		if offset += len(line); line[len(line)-1] == '\n' {
			t.starts = append(t.starts, offset)
		}
	}
	return t
}

// Line returns a line without its end, or "" if there is none of that number.
func (t *Text) Line(number int) string {
	if number < 1 || number > len(t.starts) {
		return ""
	}
	line, _, _ := bytes.Cut(t.Bytes[t.starts[number-1]:], []byte("\n"))
	return strings.TrimSuffix(string(line), "\r")
}

// UTF16Column returns the column of p, from 1, in UTF-16 code units, which leave out a BOM.
func (t *Text) UTF16Column(p Position) int {
	line := t.Line(p.Line)
	before := strings.TrimPrefix(line[:min(p.Column-1, len(line))], "\uFEFF")
	return len(utf16.Encode([]rune(before))) + 1
}

// Position converts an offset.
func (t *Text) Position(offset int) Position {
	line, _ := slices.BinarySearch(t.starts, offset+1)
	return Position{line, offset - t.starts[line-1] + 1}
}
