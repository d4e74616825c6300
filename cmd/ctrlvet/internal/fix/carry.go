package fix

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// carryOver returns the findings that the batches did not fix, at their lines in the new texts.
func carryOver(findings []check.Finding, batches map[string]batch, texts map[string][]byte) []check.Finding {
	fixed := make(map[*check.Fix]bool)
	for _, b := range batches {
		for _, f := range b {
			fixed[f.Fix] = true
		}
	}
	left := slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return fixed[f.Fix] })
	revisions := make(map[string]revision)
	for i := range left {
		f := &left[i]
		if f.Fix != nil && slices.ContainsFunc(f.Fix.Patches, func(p check.Patch) bool { return texts[p.Path] != nil }) {
			f.Fix = &check.Fix{Title: f.Fix.Title, Check: f.Fix.Check, Status: f.Fix.Status} // its edits are for the old text
		}
		*f = f.Moved(func(s check.Site) check.Site {
			if texts[s.Path] == nil {
				return s
			}
			if _, ok := revisions[s.Path]; !ok {
				revisions[s.Path] = revision{check.NewText(texts[s.Path]), Change{Old: s.Text.Bytes, New: texts[s.Path]}.newLine()}
			}
			return revisions[s.Path].move(s)
		})
	}
	return left
}

// A revision is a file's new text, and where the old lines are in it.
type revision struct {
	text    *check.Text
	newLine func(old int) int
}

func (r revision) move(s check.Site) check.Site {
	shift := r.newLine(s.Start.Line) - s.Start.Line
	s.Start.Line, s.End.Line, s.Text = s.Start.Line+shift, s.End.Line+shift, r.text
	return s
}

// Unfixed returns those of the original findings that are left after the fixes.
func (r *Result) Unfixed(original []check.Finding) []check.Finding {
	left := make(map[bug]int)
	for _, f := range r.Left {
		left[bugOf(f)]++
	}
	var unfixed []check.Finding
	for _, fixable := range []bool{false, true} { // of two alike, the one without a fix is left
		for _, f := range original {
			if f.Fixable() == fixable && left[bugOf(f)] > 0 {
				left[bugOf(f)]--
				unfixed = append(unfixed, f)
			}
		}
	}
	check.Sort(unfixed)
	return unfixed
}
