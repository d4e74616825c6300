package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/atomicfile"
)

// The file is JSON Lines: a header, then one entry to a line, with no commas
// or totals that two branches would both change.
const formatVersion = 2

type header struct {
	Version int `json:"ctrlvet-baseline"`
}

// A File is a baseline as it was read.
type File struct {
	Baseline
	stored atomicfile.Change
}

// Read loads the baseline at path, which the user knows by name. One that is
// missing or damaged is an error, but a missing one can still be written.
func Read(path, name string) (File, error) {
	text, err := os.ReadFile(path)
	f := File{stored: atomicfile.Change{Path: path, File: name, Old: text}}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, fmt.Errorf("baseline %s: %w; create it with -update-baseline", name, fs.ErrNotExist)
	case err != nil:
		return f, fmt.Errorf("baseline: %w", err)
	}
	f.Baseline, err = parse(name, text)
	return f, err
}

func parse(name string, text []byte) (Baseline, error) {
	// A BOM names the encoding, as when PowerShell redirects the file.
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot use the baseline: %w", name, err)
	}
	var b Baseline
	number, sawHeader := 0, false
	for line := range bytes.Lines(text) {
		number++
		var err error
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0:
		case isConflictMarker(line):
			err = errors.New("it has a merge conflict; remove the markers, keep both sides, and run -prune-baseline")
		case !sawHeader || bytes.HasPrefix(line, []byte(`{"ctrlvet-baseline"`)): // a merge may keep two
			sawHeader, err = true, parseHeader(line)
		default:
			var e Entry
			e, err = parseEntry(line)
			b = append(b, e)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: cannot use the baseline: %w", name, number, err)
		}
	}
	if !sawHeader {
		return nil, fmt.Errorf("%s: cannot use the baseline: it is empty; restore it, or delete it and run -update-baseline", name)
	}
	return b, nil
}

func isConflictMarker(line []byte) bool {
	return slices.Contains([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, string(line[:min(len(line), 7)]))
}

func parseHeader(line []byte) error {
	var h header
	switch err := json.Unmarshal(line, &h); {
	case bytes.IndexByte(line, 0) >= 0:
		return errors.New("it is not UTF-8 text; restore it, or save it as UTF-8")
	case err != nil || h.Version == 0:
		return fmt.Errorf(`it does not start with the line {"ctrlvet-baseline":%d}, so it is damaged or no baseline`, formatVersion)
	case h.Version < 0 || h.Version > formatVersion:
		return fmt.Errorf("it has format version %d, and this ctrlvet reads those up to %d; upgrade ctrlvet", h.Version, formatVersion)
	}
	return nil
}

func parseEntry(line []byte) (Entry, error) {
	var e Entry
	if err := json.Unmarshal(line, &e); err != nil {
		return e, fmt.Errorf("the entry is damaged: %w", err)
	}
	if e.Package == "" || e.Rule == "" || e.Cause+e.Message == "" || e.File == "" {
		return e, errors.New("the entry is damaged: it needs a package, a rule, a cause and a file")
	}
	return e, nil
}

// Replace writes b in the file's place, unless that has changed since it was read.
func (f File) Replace(b Baseline) (err error) {
	if f.stored.New, err = b.format(); err != nil {
		return err
	}
	return atomicfile.Write(f.stored)
}

func (b Baseline) format() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(header{formatVersion})
	for _, e := range slices.SortedFunc(slices.Values(b), compareEntries) {
		err = errors.Join(err, encoder.Encode(e))
	}
	return out.Bytes(), err
}

func compareEntries(a, b Entry) int {
	return cmp.Or(
		strings.Compare(a.Package, b.Package),
		strings.Compare(a.Function, b.Function),
		strings.Compare(a.Rule, b.Rule),
		strings.Compare(a.Cause, b.Cause),
		strings.Compare(a.Message, b.Message),
		strings.Compare(a.File, b.File),
		strings.Compare(a.Code, b.Code),
		strings.Compare(a.Harm, b.Harm),
		strings.Compare(a.Reaches, b.Reaches),
	)
}
