package fix

import (
	"slices"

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
	revisions := make(map[string]revision)
	for i := range left {
		f := &left[i]
		if texts[f.Path] == nil {
			continue
		}
		if _, ok := revisions[f.Path]; !ok {
			revisions[f.Path] = revision{check.NewText(texts[f.Path]), Change{Old: f.Text.Bytes, New: texts[f.Path]}.newLine()}
		}
		revisions[f.Path].move(f)
	}
	return left
}

// A revision is a file's new text, and where the old lines are in it.
type revision struct {
	text    *check.Text
	newLine func(old int) int
}

func (r revision) move(f *check.Finding) {
	shift := r.newLine(f.Start.Line) - f.Start.Line
	f.Start.Line, f.End.Line, f.Text = f.Start.Line+shift, f.End.Line+shift, r.text
	if f.Fix != nil {
		f.Fix = &check.Fix{Title: f.Fix.Title, Unsafe: f.Fix.Unsafe, Status: f.Fix.Status} // its edits are for the old text
	}
}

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
