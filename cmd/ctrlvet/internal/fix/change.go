package fix

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/atomicfile"
)

// A Change is a file before and after its fixes.
type Change atomicfile.Change

// Diff returns the change as a patch that git apply and patch -p1 accept.
func (c Change) Diff() string {
	from, to := patchName("a/"+c.File), patchName("b/"+c.File)
	return strings.TrimPrefix(string(diff.Diff(from, c.Old, to, c.New)), "diff "+from+" "+to+"\n")
}

// patchName spells a file's name as git does.
func patchName(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) || r == '"' }) {
		if strings.Contains(name, " ") {
			name += "\t" // or patch takes the name to end at the space
		}
		return name
	}
	var quoted []byte
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return `"` + string(quoted) + `"`
}

// newLine returns where a line of the old text is in the new one.
func (c Change) newLine() func(old int) int {
	var shifts []int // by old line, as far as the patch goes
	shift := 0
	for line := range strings.Lines(c.Diff()) {
		var first int
		switch _, err := fmt.Sscanf(line, "@@ -%d", &first); {
		case err == nil:
			for len(shifts) < first {
				shifts = append(shifts, shift)
			}
		case shifts == nil: // the header
		case line[0] == '+':
			shift++
		case line[0] == '-':
			shifts = append(shifts, shift)
			shift--
		case line[0] == ' ':
			shifts = append(shifts, shift)
		}
	}
	return func(old int) int {
		if old < len(shifts) {
			return old + shifts[old]
		}
		return old + shift
	}
}

// Write saves all the changes, or none.
func Write(changes []Change) error {
	var files []atomicfile.Change
	for _, c := range changes {
		files = append(files, atomicfile.Change(c))
	}
	return atomicfile.Write(files...)
}
