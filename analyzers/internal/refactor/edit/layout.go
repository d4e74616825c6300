package edit

import (
	"bytes"
	"go/format"
	"slices"
	"strings"
)

// removedLine stands for a deleted statement until the text around it is
// known. No Go source holds it.
const removedLine = "\x00"

// header makes a file of some declarations.
const header = "package p\n\n"

// layOut turns sorted raw edits into ones whose result is gofmt-clean. It
// formats only the declarations that are edited, and returns their text before
// and after.
func (f *file) layOut(raw []Splice) (edits []Splice, before, after string, ok bool) {
	for len(raw) > 0 {
		start, end := f.declRange(raw[0])
		n := 1
		for ; n < len(raw) && raw[n].Start <= end; n++ {
			_, next := f.declRange(raw[n])
			end = max(end, next)
		}
		edited, err := splice(f.src, start, end, raw[:n])
		if err != nil {
			return nil, "", "", false
		}
		edited = closeGaps(edited)
		formatted, err := formatDecls(edited)
		if err != nil {
			return nil, "", "", false
		}
		before += string(f.src[start:end]) + "\n"
		after += string(formatted) + "\n"
		edits = append(edits, f.respace(start, end, raw[:n], edited, formatted)...)
		raw = raw[n:]
	}
	return edits, before, after, true
}

// declRange returns the offsets of the top-level declarations that s touches.
func (f *file) declRange(s Splice) (start, end int) {
	first, last := f.declAt(s.Start), f.declAt(s.End)
	if first < 0 {
		return s.Start, s.End
	}
	start, end = f.extent(f.syntax.Decls[first], f.syntax.Decls[last])
	return start, max(end, s.End)
}

func formatDecls(src []byte) ([]byte, error) {
	out, err := format.Source([]byte(header + withoutCR(string(src))))
	return bytes.TrimSpace(bytes.TrimPrefix(out, []byte(strings.TrimSpace(header)))), err
}

// closeGaps drops the removed lines, and a blank line that one of them leaves
// at the top or bottom of a block.
func closeGaps(src []byte) []byte {
	var out []string
	removed := false
	for line := range strings.Lines(string(src)) {
		text, last := strings.TrimSpace(line), ""
		if len(out) > 0 {
			last = strings.TrimSpace(out[len(out)-1])
		}
		switch {
		case text == removedLine:
			removed = true
			continue
		case removed && text == "" && strings.HasSuffix(last, "{"):
			continue
		case removed && last == "" && len(out) > 0 && strings.HasPrefix(text, "}"):
			out = out[:len(out)-1]
		}
		removed = false
		out = append(out, strings.ReplaceAll(line, removedLine, ""))
	}
	return []byte(strings.Join(out, ""))
}

// respace returns small edits that turn src[start:end] into formatted.
//
// Formatting moves only white space, so each visible byte that the raw edits
// keep is found again by counting. What lies between two such bytes is compared.
func (f *file) respace(start, end int, raw []Splice, edited, formatted []byte) []Splice {
	original, err := formatDecls(f.src[start:end])
	wasClean := err == nil && string(original) == withoutCR(string(f.src[start:end]))
	marks := visible(formatted)
	if !slices.EqualFunc(visible(edited), marks, func(i, j int) bool { return edited[i] == formatted[j] }) {
		// gofmt also dropped parentheses or semicolons.
		if !wasClean {
			formatted = edited
		}
		return []Splice{f.narrow(Splice{start, end, withoutCR(string(formatted))}, func(byte) bool { return true })}
	}

	var edits []Splice
	from, to := start, 0 // just after the last kept byte, in src and in formatted
	touched := false
	keep := func(offset, mark int) {
		s := Splice{from, offset, string(formatted[to:mark])}
		if (touched || wasClean) && s.Text != withoutCR(string(f.src[from:offset])) {
			edits = append(edits, f.narrow(s, isSpace))
		}
		from, to, touched = offset+1, mark+1, false
	}
	for offset := start; offset < end || len(raw) > 0; {
		if len(raw) > 0 && raw[0].Start == offset {
			marks = marks[len(visible([]byte(raw[0].Text))):]
			offset, raw, touched = raw[0].End, raw[1:], true
			continue
		}
		if !isSpace(f.src[offset]) {
			keep(offset, marks[0])
			marks = marks[1:]
		}
		offset++
	}
	keep(end, len(formatted))
	return edits
}

// narrow leaves out of s the bytes at either end that it would not change, as
// far as they may be skipped. It splits neither a CRLF nor a character.
func (f *file) narrow(s Splice, skip func(byte) bool) Splice {
	same := func(old, next byte) bool { return old == next && old < 0x80 && skip(old) }
	for s.Start < s.End && s.Text != "" {
		width := 1
		if f.src[s.Start] == '\r' && s.Start+1 < s.End {
			width = 2
		}
		if !same(f.src[s.Start+width-1], s.Text[0]) {
			break
		}
		s.Start, s.Text = s.Start+width, s.Text[1:]
	}
	for s.Start < s.End && s.Text != "" && same(f.src[s.End-1], s.Text[len(s.Text)-1]) {
		s.End, s.Text = s.End-1, s.Text[:len(s.Text)-1]
		if s.Start < s.End && f.src[s.End-1] == '\r' {
			s.End--
		}
	}
	return s
}

// visible returns the offsets of the bytes that are not white space.
func visible(src []byte) []int {
	var offsets []int
	for i, c := range src {
		if !isSpace(c) {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == removedLine[0]
}
