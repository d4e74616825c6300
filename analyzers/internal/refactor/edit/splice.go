package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"go/format"
	"slices"
)

// A Splice replaces the bytes from Start up to End by Text.
type Splice struct {
	Start, End int
	Text       string
}

// Apply returns src with the edits of one or more fixes made. A file that was
// gofmt-clean stays so: fixes on adjacent lines each align the comments there
// as if the others were not made.
func Apply(src []byte, edits []Splice) ([]byte, error) {
	edited, err := merge(src, edits)
	if err != nil || !bytes.Equal(formatLike(src, src), src) {
		return edited, err
	}
	if formatted := formatLike(src, edited); formatted != nil {
		return formatted, nil
	}
	return edited, nil
}

// formatLike formats a file with the byte order mark and line ends of model. It returns nil if it does not parse.
func formatLike(model, src []byte) []byte {
	const mark = "\ufeff"
	out, err := format.Source(src)
	if err != nil {
		return nil
	}
	out = bytes.ReplaceAll(out, []byte("\n"), []byte(lineEndOf(model)))
	if bytes.HasPrefix(model, []byte(mark)) {
		return append([]byte(mark), out...)
	}
	return out
}

// merge makes the edits. Equal ones count once, and imports that are added at
// one spot are put in gofmt's order.
func merge(src []byte, edits []Splice) ([]byte, error) {
	seen := map[Splice]bool{}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Splice) bool {
		repeated := seen[e]
		seen[e] = true
		return repeated
	})
	slices.SortStableFunc(edits, func(a, b Splice) int {
		return cmp.Or(compareSplices(a, b), compareImportLines(a.Text, b.Text))
	})
	return splice(src, 0, len(src), edits)
}

func compareSplices(a, b Splice) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
}

// splice returns src[start:end] with the sorted edits made.
func splice(src []byte, start, end int, edits []Splice) ([]byte, error) {
	var out []byte
	for _, e := range edits {
		if e.Start < start || e.End < e.Start || e.End > end {
			return nil, fmt.Errorf("the edit of bytes %d to %d overlaps another or lies outside the file", e.Start, e.End)
		}
		out = append(append(out, src[start:e.Start]...), e.Text...)
		start = e.End
	}
	return append(out, src[start:end]...), nil
}
