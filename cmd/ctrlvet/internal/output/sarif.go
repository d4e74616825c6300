package output

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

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
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifInvocation struct {
		Successful bool `json:"executionSuccessful"`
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
		Related             []sarifLocation   `json:"relatedLocations,omitempty"`
		CodeFlows           []sarifCodeFlow   `json:"codeFlows,omitempty"`
		PartialFingerprints map[string]string `json:"partialFingerprints"`
		Fixes               []sarifFix        `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
		Logical []sarifName `json:"logicalLocations,omitempty"`
		Message sarifText   `json:"message,omitzero"`
	}
	sarifCodeFlow struct {
		Threads []sarifThread `json:"threadFlows"`
	}
	sarifThread struct {
		Steps []sarifStep `json:"locations"`
	}
	sarifStep struct {
		Location sarifLocation `json:"location"`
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

// sarifDocument returns a SARIF 2.1.0 log, with the help of every rule.
func sarifDocument(r Report) (string, error) {
	driver := sarifDriver{Name: "ctrlvet", Version: r.Version, InformationURI: "https://github.com/ctrlvet/ctrlvet"}
	for _, rule := range analyzers.All() {
		summary := sarifMessage(rule.Name + " " + manual.Summary(rule))
		help := sarifText{Text: manual.Text(rule), Markdown: manual.Markdown(rule)}
		driver.Rules = append(driver.Rules, sarifRule{rule.Name, summary, summary, help, rule.URL})
	}
	run := sarifRun{Invocations: []sarifInvocation{{!r.Incomplete}}, ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	run.Tool.Driver = driver
	for i, fingerprint := range baseline.Fingerprints(r.Findings) {
		f := r.Findings[i]
		run.Results = append(run.Results, sarifResult{
			RuleID:    f.Rule,
			RuleIndex: slices.IndexFunc(driver.Rules, func(r sarifRule) bool { return r.ID == f.Rule }),
			Level:     "error",
			Message:   sarifMessage(f.Message),
			Locations: []sarifLocation{locationOf(f.Site, "")},
			Related:   relatedOf(f),
			CodeFlows: codeFlowsOf(f),
			// GitHub reads no key but its own.
			PartialFingerprints: map[string]string{"ctrlvet/v2": fingerprint, "primaryLocationLineHash": fingerprint},
			Fixes:               fixesOf(f),
		})
	}
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	return encodeJSON(sarifLog{schema, "2.1.0", []sarifRun{run}})
}

func locationOf(s check.Site, message string) sarifLocation {
	l := sarifLocation{Message: sarifMessage(message)}
	l.Physical.Artifact, l.Physical.Region = artifactOf(s), regionOf(s.Text, s.Start, s.End)
	if s.Function != "" {
		l.Logical = []sarifName{{s.Function, s.Package + "." + s.Function}}
	}
	return l
}

func relatedOf(f check.Finding) []sarifLocation {
	var related []sarifLocation
	for _, r := range f.OtherRoutes() {
		related = append(related, locationOf(r.Site, "reached from "+r.Function))
	}
	return related
}

// codeFlowsOf returns a flow for each route that has a chain.
func codeFlowsOf(f check.Finding) []sarifCodeFlow {
	var flows []sarifCodeFlow
	for _, r := range f.Routes {
		var steps []sarifStep
		for _, step := range r.Chain {
			steps = append(steps, sarifStep{locationOf(step.Site, step.Name)})
		}
		if len(steps) > 0 {
			flows = append(flows, sarifCodeFlow{[]sarifThread{{steps}}})
		}
	}
	return flows
}

func fixesOf(f check.Finding) []sarifFix {
	if !f.Fixable() || len(f.Fix.Patches) == 0 {
		return nil
	}
	var changes []sarifChange
	for _, p := range f.Fix.Patches {
		change := sarifChange{Artifact: artifactOf(p.Site)}
		for _, e := range p.Edits {
			deleted := regionOf(p.Text, p.Text.Position(e.Start), p.Text.Position(e.End))
			change.Replacements = append(change.Replacements, sarifReplacement{deleted, sarifText{Text: e.Text}})
		}
		changes = append(changes, change)
	}
	description := f.Fix.Title
	if f.Fix.Check != "" {
		description += "; " + f.Fix.Check
	}
	return []sarifFix{{sarifMessage(description), changes}}
}

func artifactOf(s check.Site) sarifArtifact {
	return sarifArtifact{(&url.URL{Path: s.File}).String()}
}

func regionOf(text *check.Text, start, end check.Position) sarifRegion {
	return sarifRegion{start.Line, text.UTF16Column(start), end.Line, text.UTF16Column(end)}
}

var sarifPlaceholder = regexp.MustCompile(`\{\d+\}|\{\{|\}\}`)

// sarifMessage escapes text in which a viewer would see a placeholder or a link.
// Other text is left alone, as many viewers show the escapes.
func sarifMessage(text string) sarifText {
	if sarifPlaceholder.MatchString(text) {
		text = strings.NewReplacer("{", "{{", "}", "}}").Replace(text)
	}
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{Text: text}
}
