package output

import (
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/baseline"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/manual"
)

// The part of SARIF 2.1.0 that ctrlvet writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name           string      `json:"name"`
		Version        string      `json:"version"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
		HelpURI          string    `json:"helpUri"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID              string            `json:"ruleId"`
		RuleIndex           int               `json:"ruleIndex"`
		Level               string            `json:"level"`
		Message             sarifText         `json:"message"`
		Locations           []sarifLocation   `json:"locations"`
		PartialFingerprints map[string]string `json:"partialFingerprints"`
		Fixes               []sarifFix        `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
		Logical []sarifName `json:"logicalLocations,omitempty"`
	}
	sarifName struct {
		Name      string `json:"name"`
		Qualified string `json:"fullyQualifiedName"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

// SARIF writes a SARIF 2.1.0 log, with the help of every rule.
func SARIF(w io.Writer, findings []check.Finding, version string) error {
	driver := sarifDriver{Name: "ctrlvet", Version: version, InformationURI: "https://github.com/ctrlvet/ctrlvet"}
	for _, rule := range analyzers.All() {
		summary := sarifMessage(rule.Name + " " + manual.Summary(rule))
		help := sarifText{Text: manual.Text(rule), Markdown: manual.Markdown(rule)}
		driver.Rules = append(driver.Rules, sarifRule{rule.Name, summary, summary, help, rule.URL})
	}
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	run.Tool.Driver = driver
	for i, fingerprint := range baseline.Fingerprints(findings) {
		f := findings[i]
		run.Results = append(run.Results, sarifResult{
			RuleID:              f.Rule,
			RuleIndex:           slices.IndexFunc(driver.Rules, func(r sarifRule) bool { return r.ID == f.Rule }),
			Level:               "error",
			Message:             sarifMessage(f.Message),
			Locations:           []sarifLocation{locationOf(f)},
			PartialFingerprints: map[string]string{"ctrlvet/v1": fingerprint},
			Fixes:               fixesOf(f),
		})
	}
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	return writeJSON(w, sarifLog{schema, "2.1.0", []sarifRun{run}})
}

func locationOf(f check.Finding) sarifLocation {
	var l sarifLocation
	l.Physical.Artifact, l.Physical.Region = artifactOf(f), regionOf(f, f.Start, f.End)
	if f.Function != "" {
		l.Logical = []sarifName{{f.Function, f.Package + "." + f.Function}}
	}
	return l
}

func fixesOf(f check.Finding) []sarifFix {
	if !f.Fixable() || len(f.Fix.Alone) == 0 {
		return nil
	}
	change := sarifChange{Artifact: artifactOf(f)}
	for _, e := range f.Fix.Alone {
		deleted := regionOf(f, f.Text.Position(e.Start), f.Text.Position(e.End))
		change.Replacements = append(change.Replacements, sarifReplacement{deleted, sarifText{Text: e.Text}})
	}
	return []sarifFix{{sarifMessage(f.Fix.Title), []sarifChange{change}}}
}

func artifactOf(f check.Finding) sarifArtifact {
	return sarifArtifact{(&url.URL{Path: f.File}).String()}
}

// regionOf converts columns from bytes to UTF-16 code units, which leave out a BOM.
func regionOf(f check.Finding, start, end check.Position) sarifRegion {
	column := func(p check.Position) int {
		line := f.Text.Line(p.Line)
		before := strings.TrimPrefix(line[:min(p.Column-1, len(line))], "\uFEFF")
		return len(utf16.Encode([]rune(before))) + 1
	}
	return sarifRegion{start.Line, column(start), end.Line, column(end)}
}

// sarifMessage escapes text in which a viewer would see a placeholder or a link.
// Other text is left alone, as many viewers show the escapes.
func sarifMessage(text string) sarifText {
	if regexp.MustCompile(`\{\d+\}|\{\{|\}\}`).MatchString(text) {
		text = strings.NewReplacer("{", "{{", "}", "}}").Replace(text)
	}
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{Text: text}
}
