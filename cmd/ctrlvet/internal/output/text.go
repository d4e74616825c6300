package output

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/internal/printable"
)

// lines gives one line to each finding, as compilers do.
func lines(r Report) (string, error) {
	var out strings.Builder
	for _, f := range r.Findings {
		out.WriteString(line(f) + "\n")
	}
	return out.String(), nil
}

func line(f check.Finding) string {
	parts := []string{place(f.Site) + ":", Sentence(f)}
	for _, d := range details(f) {
		parts = append(parts, "["+d.String()+"]")
	}
	return printable.Line(strings.Join(parts, " ") + " (" + f.Rule + ")")
}

// paragraph is the finding for a reader that shows several lines.
func paragraph(f check.Finding) string {
	lines := []string{printable.Line(place(f.Site) + ": " + Sentence(f) + " (" + f.Rule + ")")}
	for _, d := range details(f) {
		lines = append(lines, printable.Line(d.String()))
	}
	return strings.Join(lines, "\n")
}

func place(s check.Site) string {
	return fmt.Sprintf("%s:%d:%d", s.File, s.Start.Line, s.Start.Column)
}

// Sentence returns the message without the rule, and without the chain, which is a detail.
func Sentence(f check.Finding) string {
	message := strings.TrimSuffix(f.Message, " ("+f.Rule+")")
	return strings.Replace(message, " (`"+strings.Join(names(f.Chain), " → ")+"`)", "", 1)
}

func names(chain []check.Step) []string {
	var list []string
	for _, step := range chain {
		if step.AfterGap {
			list = append(list, "…")
		}
		list = append(list, step.Name)
	}
	return list
}

// A detail is something that a finding has besides its message.
type detail struct {
	label     string
	items     []string
	separator string
}

func (d detail) String() string { return d.label + ": " + strings.Join(d.items, d.separator) }

func details(f check.Finding) []detail {
	all := []detail{chainDetail(f), routesDetail(f), fixDetail(f)}
	return slices.DeleteFunc(all, func(d detail) bool { return cmp.Or(d.items...) == "" })
}

func chainDetail(f check.Finding) detail {
	d := detail{label: "chain", separator: " → "}
	for _, step := range f.Chain {
		if step.AfterGap {
			d.items = append(d.items, "…")
		}
		d.items = append(d.items, named(step.Name, step.Site))
	}
	return d
}

// routesDetail lists the routes that neither the finding's place nor its chain shows.
func routesDetail(f check.Finding) detail {
	d := detail{label: "from", separator: ", "}
	for _, r := range f.OtherRoutes() {
		if !slices.ContainsFunc(f.Chain, func(step check.Step) bool { return step.Same(r.Site) }) {
			d.items = append(d.items, named(r.Function, r.Site))
		}
	}
	return d
}

func fixDetail(f check.Finding) detail {
	if f.Fix == nil {
		return detail{label: "no fix", items: []string{f.NoFix}}
	}
	return detail{label: "unsafe fix", items: []string{f.Fix.Check}}
}

func named(name string, s check.Site) string {
	return fmt.Sprintf("%s at %s:%d", name, s.File, s.Start.Line)
}
