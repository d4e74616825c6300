// Package manual presents each rule's documentation, whose one source is the rule's doc.go.
package manual

//go:generate go test -run=TestPagesAreCurrent -update

import (
	"fmt"
	"go/doc"
	"go/doc/comment"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Summary returns the first sentence of the rule's documentation, after its name.
func Summary(rule *analysis.Analyzer) string {
	return strings.TrimPrefix(new(doc.Package).Synopsis(rule.Doc), rule.Name+" ")
}

// Text returns the documentation for a terminal, laid out as by go doc.
func Text(rule *analysis.Analyzer) string {
	printer := comment.Printer{TextCodePrefix: "    ", TextWidth: 80}
	return string(printer.Text(new(comment.Parser).Parse(rule.Doc)))
}

// Markdown returns the documentation as a page.
func Markdown(rule *analysis.Analyzer) string {
	printer := comment.Printer{
		HeadingLevel:   2,
		HeadingID:      func(*comment.Heading) string { return "" },
		DocLinkBaseURL: "https://pkg.go.dev",
	}
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n", rule.Name)
	for _, block := range new(comment.Parser).Parse(rule.Doc).Content {
		if code, ok := block.(*comment.Code); ok && strings.HasPrefix(code.Text, "|") { // a table
			fmt.Fprintf(&page, "\n%s", code.Text)
		} else if ok {
			fmt.Fprintf(&page, "\n```%s\n%s```\n", language(code.Text), code.Text)
		} else {
			fmt.Fprintf(&page, "\n%s", printer.Markdown(&comment.Doc{Content: []comment.Block{block}}))
		}
	}
	return page.String()
}

// language tells a diff and an example of settings from one of Go.
func language(code string) string {
	if strings.Contains(code, "\n+") {
		return "diff"
	}
	if strings.Contains(code, ":\n") && !strings.ContainsAny(code, "{=") {
		return "yaml"
	}
	return "go"
}

// Index lists the rules, each with its summary.
func Index(rules []*analysis.Analyzer) string {
	const indent = "                "
	printer := comment.Printer{TextPrefix: indent, TextWidth: 80 - len(indent)}
	var out strings.Builder
	for _, rule := range rules {
		summary := printer.Text(new(comment.Parser).Parse(Summary(rule)))
		fmt.Fprintf(&out, "%-*s%s", len(indent), rule.Name, strings.TrimPrefix(string(summary), indent))
	}
	return out.String()
}
