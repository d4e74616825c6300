package lsp

import (
	"bytes"
	"os"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/survey"
)

// A folder is a directory that the editor has open, and the findings in it.
type folder struct {
	dir      string
	findings []finding
	// checked says that a survey has run, and trouble what the user was last told.
	checked bool
	trouble string
}

type finding struct {
	check.Finding
	file string // its real path
	// extent says how well its code could be checked when it was found.
	extent check.Extent
	// outdated says that its file has changed since, and could not be checked again.
	outdated bool
}

// update takes in the result of a check, and returns what the user should be told.
func (f *folder) update(result *survey.Survey, findings []check.Finding, err error) []notification {
	if err != nil {
		f.merge(nil, func(string) check.Extent { return check.Unchecked })
		return f.tell(protocol.ServerWindowShowMessage, err.Error())
	}
	f.merge(findings, result.Extents())
	first := !f.checked
	f.checked = true
	if result.Failure == nil {
		return f.tell(protocol.ServerWindowLogMessage, strings.Join(result.Notes, "\n"))
	}
	// Code that the user is breaking right now is gopls's to point out.
	method := protocol.ServerWindowLogMessage
	if first {
		method = protocol.ServerWindowShowMessage
	}
	return f.tell(method, strings.Join(append(slices.Clip(result.Notes), result.Failure.Error()), "\n"))
}

func (f *folder) tell(method, trouble string) []notification {
	repeat := trouble == f.trouble
	if f.trouble = trouble; repeat || trouble == "" {
		return nil
	}
	return []notification{{method, protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: "ctrlvet: " + trouble}}}
}

// merge replaces the findings, but keeps those that may be gone only because
// their code no longer compiles.
func (f *folder) merge(fresh []check.Finding, extentOf func(file string) check.Extent) {
	extent := func(found check.Finding) check.Extent {
		least := extentOf(found.Path)
		for _, route := range found.Routes {
			least = min(least, extentOf(route.Path))
		}
		return least
	}
	var merged []finding
	for _, found := range fresh {
		merged = append(merged, finding{Finding: found, file: realPath(found.Path), extent: extent(found)})
	}
	for _, old := range f.findings {
		same := func(found check.Finding) bool { return found.Rule == old.Rule && found.Same(old.Site) }
		if extent(old.Finding) >= old.extent || slices.ContainsFunc(fresh, same) {
			continue
		}
		text, err := os.ReadFile(old.Path)
		old.outdated = !bytes.Equal(text, old.Text.Bytes)
		if err == nil && (!old.outdated || extentOf(old.Path) == check.Unchecked) {
			merged = append(merged, old)
		}
	}
	f.findings = merged
}
