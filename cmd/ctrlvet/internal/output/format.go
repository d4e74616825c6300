// Package output writes findings in each of the command's formats.
package output

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/internal/printable"
)

// A Report is the outcome of a run.
type Report struct {
	Findings []check.Finding
	// Excused is the number of findings that a baseline hides.
	Excused int
	// Incomplete says that some code could not be checked.
	Incomplete bool
	// Version is ctrlvet's.
	Version string
}

// A Format is a way to write a report. As a flag, it is set by its name.
type Format struct {
	name   string
	render func(Report) (string, error)
	// checkout is the variable in which the format's reader has the directory
	// from which it wants files named, wherever the module lies.
	checkout string
}

// Text is the default format.
var Text = Format{"text", lines, ""}

var formats = []Format{
	Text,
	{"json", jsonDocument, ""},
	{"sarif", sarifDocument, "GITHUB_WORKSPACE"},
	{"github", annotations, "GITHUB_WORKSPACE"},
	{"gitlab", codeQuality, "CI_PROJECT_DIR"},
	{"junit", junitDocument, ""},
	{"checkstyle", checkstyleDocument, ""},
}

func (f Format) String() string { return f.name }

// Set makes f the format of that name.
func (f *Format) Set(name string) error {
	var names []string
	for _, known := range formats {
		if known.name == name {
			*f = known
			return nil
		}
		names = append(names, known.name)
	}
	return fmt.Errorf("unknown format %q; the formats are %s", name, strings.Join(names, ", "))
}

// Write writes the report to w.
func (f Format) Write(w io.Writer, r Report) error {
	if root := os.Getenv(f.checkout); root != "" {
		r.Findings = namedFrom(root, r.Findings)
	}
	text, err := f.render(r)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, text); err != nil || f.name != "github" {
		return err
	}
	return addToJobSummary(r)
}

func namedFrom(root string, findings []check.Finding) []check.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i] = f.Moved(func(s check.Site) check.Site {
			if name := check.Relative(root, s.Path); filepath.IsLocal(name) {
				s.File = inRepository(root, name)
			}
			return s
		})
	}
	return findings
}

// inRepository names a file from the outermost repository in root that holds
// it, since a job may check its code out into a subdirectory.
func inRepository(root, name string) string {
	for dir, rest := root, name; ; {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return rest
		}
		first, below, ok := strings.Cut(rest, "/")
		if !ok {
			return name
		}
		dir, rest = filepath.Join(dir, first), below
	}
}

func encodeJSON[T any](document T) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document)
	return printable.JSON(out.String()), err
}

func encodeXML[T any](document T) (string, error) {
	text, err := xml.MarshalIndent(document, "", "  ")
	return xml.Header + string(text) + "\n", err
}

// Note tells the user something on w, which is standard error.
func Note(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, printable.Text("ctrlvet: "+fmt.Sprintf(format, args...)))
}

// Count returns "1 finding" or "2 findings".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
