package lsp

import (
	"encoding/json"
	"maps"
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
)

// byFile returns the findings of each file. One folder may lie within another, so each file takes the first's.
func (s *server) byFile() map[string][]finding {
	all := make(map[string][]finding)
	for _, f := range slices.Backward(s.folders) {
		own := make(map[string][]finding)
		for _, found := range f.findings {
			own[found.file] = append(own[found.file], found)
		}
		maps.Copy(all, own)
	}
	return all
}

// published is what the editor was last told about a file, and under which name.
type published struct {
	uri protocol.DocumentUri
	// diagnostics are JSON, or empty if they have to be sent again.
	diagnostics string
}

// changedDiagnostics returns the messages that bring the editor up to date.
func (s *server) changedDiagnostics() (messages []notification) {
	publish := func(uri protocol.DocumentUri, diagnostics []protocol.Diagnostic) {
		messages = append(messages, notification{protocol.ServerTextDocumentPublishDiagnostics, protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: diagnostics}})
	}
	files := s.byFile()
	for file, findings := range files {
		if _, known := s.shown[file]; !known {
			s.shown[file] = published{uri: s.uriOf(findings[0].Path)}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(s.shown)) {
		// The editor has moved those along with the text, and knows better where they are.
		if slices.ContainsFunc(files[file], func(f finding) bool { return f.outdated }) {
			continue
		}
		last := s.shown[file]
		uri, diagnostics := last.uri, []protocol.Diagnostic{}
		for _, f := range files[file] {
			uri, diagnostics = s.uriOf(f.Path), append(diagnostics, s.diagnostic(f.Finding))
		}
		if uri != last.uri {
			publish(last.uri, []protocol.Diagnostic{})
		}
		encoded, _ := json.Marshal(diagnostics)
		if s.shown[file] = (published{uri, string(encoded)}); s.shown[file] != last {
			publish(uri, diagnostics)
		}
		if len(diagnostics) == 0 {
			delete(s.shown, file)
		}
	}
	return messages
}

func (s *server) diagnostic(f check.Finding) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range:    rangeOf(f.Text, f.Start, f.End),
		Severity: new(protocol.DiagnosticSeverityWarning),
		Source:   new("ctrlvet"),
		Code:     &protocol.IntegerOrString{Value: f.Rule},
		Message:  output.Sentence(f),
	}
	for _, rule := range analyzers.All() {
		if rule.Name == f.Rule {
			d.CodeDescription = &protocol.CodeDescription{HRef: rule.URL}
		}
	}
	if f.Fix == nil && f.NoFix != "" {
		d.Message += "\nno fix: " + f.NoFix
	}
	relate := func(site check.Site, message string) {
		if site.Path != "" {
			place := protocol.Location{URI: s.uriOf(site.Path), Range: rangeOf(site.Text, site.Start, site.End)}
			d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: place, Message: message})
		}
	}
	for _, step := range f.Chain {
		relate(step.Site, step.Name)
	}
	for _, route := range f.OtherRoutes() {
		relate(route.Site, "from "+route.Function)
	}
	return d
}

func rangeOf(text *check.Text, start, end check.Position) protocol.Range {
	convert := func(p check.Position) protocol.Position {
		return protocol.Position{Line: protocol.UInteger(p.Line - 1), Character: protocol.UInteger(text.UTF16Column(p) - 1)}
	}
	return protocol.Range{Start: convert(start), End: convert(end)}
}
