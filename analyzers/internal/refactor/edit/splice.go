package edit

import (
	"cmp"
	"fmt"
	"slices"
)

// A Splice replaces the bytes from Start up to End by Text.
type Splice struct {
	Start, End int
	Text       string
}

// Apply returns src with the edits of one or more fixes made. Equal edits count
// once, and imports that are added at one spot are put in gofmt's order.
func Apply(src []byte, edits []Splice) ([]byte, error) {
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
