package fix

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/atomicfile"
)

// A Change is a file before and after its fixes.
type Change struct {
	// Path is absolute, and File relative to the working directory.
	Path, File string
	Old, New   []byte
}

// Diff returns the change as a patch that git apply and patch -p1 accept.
func (c Change) Diff() string {
	end := ""
	if strings.Contains(c.File, " ") {
		end = "\t" // or patch takes the name to end at the space
	}
	from, to := "a/"+c.File+end, "b/"+c.File+end
	return strings.TrimPrefix(string(diff.Diff(from, c.Old, to, c.New)), "diff "+from+" "+to+"\n")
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

// Write saves the changes. It prepares every file first, so that one which
// cannot be written, or was edited meanwhile, leaves all of them as they were.
func Write(changes []Change) error {
	var pending []*atomicfile.Pending
	defer func() {
		for _, p := range pending {
			p.Discard()
		}
	}()
	for _, c := range changes {
		p, err := c.prepare()
		if err != nil {
			return fmt.Errorf("%w; no file was changed", err)
		}
		pending = append(pending, p)
	}
	for _, p := range pending {
		if err := p.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (c Change) prepare() (*atomicfile.Pending, error) {
	current, err := os.ReadFile(c.Path)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(current, c.Old) {
		return nil, fmt.Errorf("%s was edited while ctrlvet ran", c.File)
	}
	return atomicfile.Prepare(c.Path, c.New)
}
