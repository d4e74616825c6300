package fix

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// carryOver returns the findings that the batches did not mend, at their lines in the new texts.
func carryOver(findings []check.Finding, batches map[string]batch, texts map[string][]byte) []check.Finding {
	mended := make(map[*check.Fix]bool)
	for _, b := range batches {
		for _, f := range b.findings {
			mended[f.Fix] = true
		}
	}
	left := slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return mended[f.Fix] })
	diffs := make(map[string][]udiff.Edit)
	for i := range left {
		f := &left[i]
		text := texts[f.Path]
		if text == nil {
			continue
		}
		if diffs[f.Path] == nil {
			diffs[f.Path] = udiff.Lines(string(f.Text), string(text))
		}
		shift := 0
		for _, e := range diffs[f.Path] {
			if check.PositionAt(f.Text, e.End).Line <= f.Start.Line {
				shift += lineCount(e.New) - lineCount(string(f.Text[e.Start:e.End]))
			}
		}
		f.Start.Line, f.End.Line, f.Text = f.Start.Line+shift, f.End.Line+shift, text
		if f.Fix != nil {
			f.Fix = &check.Fix{Title: f.Fix.Title, Unsafe: f.Fix.Unsafe, Status: f.Fix.Status} // its edits are for the old text
		}
	}
	return left
}

func lineCount(text string) int { return strings.Count(text, "\n") }

// Unmended returns those of the original findings that are left after the fixes.
func (r *Result) Unmended(original []check.Finding) []check.Finding {
	left := make(map[fault]int)
	for _, f := range r.Left {
		left[faultOf(f)]++
	}
	var unmended []check.Finding
	for _, fixable := range []bool{false, true} { // of two alike, the one without a fix is left
		for _, f := range original {
			if f.Fixable() == fixable && left[faultOf(f)] > 0 {
				left[faultOf(f)]--
				unmended = append(unmended, f)
			}
		}
	}
	check.Sort(unmended)
	return unmended
}
