package lsp

import (
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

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
			own[found.Path] = append(own[found.Path], found)
		}
		maps.Copy(all, own)
	}
	return all
}

// changedDiagnostics returns the messages that bring the editor up to date.
func (s *server) changedDiagnostics() (messages []notification) {
	files := s.byFile()
	for path := range files {
		if _, known := s.shown[path]; !known {
			s.shown[path] = ""
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.shown)) {
		// The editor has moved those along with the text, and knows better where they are.
		if slices.ContainsFunc(files[path], func(f finding) bool { return f.outdated }) {
			continue
		}
		diagnostics := []protocol.Diagnostic{}
		for _, f := range files[path] {
			diagnostics = append(diagnostics, s.diagnostic(f.Finding))
		}
		encoded, _ := json.Marshal(diagnostics)
		if string(encoded) != s.shown[path] {
			messages = append(messages, notification{protocol.ServerTextDocumentPublishDiagnostics, protocol.PublishDiagnosticsParams{URI: s.uriOf(path), Diagnostics: diagnostics}})
		}
		if s.shown[path] = string(encoded); len(diagnostics) == 0 {
			delete(s.shown, path)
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

// uriOf prefers the editor's own spelling, as there are several ways to escape a path.
func (s *server) uriOf(path string) protocol.DocumentUri {
	if d := s.documents[path]; d != nil {
		return d.uri
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// pathOf returns a URI that names no file as it is, so that it matches no finding.
func pathOf(uri protocol.DocumentUri) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	if drive := filepath.VolumeName(strings.TrimPrefix(u.Path, "/")); drive != "" {
		return filepath.Clean(strings.ToUpper(drive) + u.Path[1+len(drive):])
	}
	return filepath.Clean(u.Path)
}
