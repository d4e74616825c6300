package output

import (
	"encoding/json"
	"io"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

type jsonFinding struct {
	Rule      string   `json:"rule"`
	File      string   `json:"file"`
	Line      int      `json:"line"`
	Column    int      `json:"column"`
	EndLine   int      `json:"endLine"`
	EndColumn int      `json:"endColumn"`
	Package   string   `json:"package"`
	Function  string   `json:"function"`
	Message   string   `json:"message"`
	Chain     []string `json:"chain,omitempty"`
	Fix       *jsonFix `json:"fix,omitempty"`
}

type jsonFix struct {
	Title  string       `json:"title"`
	Unsafe bool         `json:"unsafe"`
	Status check.Status `json:"status"`
}

// JSON writes one document that holds all findings.
func JSON(w io.Writer, findings []check.Finding) error {
	list := make([]jsonFinding, len(findings))
	for i, f := range findings {
		list[i] = jsonFinding{
			Rule: f.Rule, File: f.File,
			Line: f.Start.Line, Column: f.Start.Column, EndLine: f.End.Line, EndColumn: f.End.Column,
			Package: f.Package, Function: f.Function, Message: f.Message, Chain: f.Chain,
		}
		if f.Fix != nil {
			list[i].Fix = &jsonFix{f.Fix.Title, f.Fix.Unsafe, f.Fix.Status}
		}
	}
	return writeJSON(w, map[string][]jsonFinding{"findings": list})
}

func writeJSON[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
