package output

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/internal/printable"
)

// A Terminal shows findings to a person.
type Terminal struct {
	out    io.Writer
	width  int
	colour bool
	// steerable says that it understands escape sequences.
	steerable bool
}

// A style is the parameter of an ANSI escape sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// TerminalOf returns nil if w is no terminal.
func TerminalOf(w io.Writer) *Terminal {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	width, _, _ := term.GetSize(int(file.Fd())) // zero if unknown
	steerable := os.Getenv("TERM") != "dumb" && enableEscapes(file)
	return &Terminal{out: w, width: max(cmp.Or(width, 80), 40), steerable: steerable, colour: steerable && os.Getenv("NO_COLOR") == ""}
}

func (t *Terminal) paint(s style, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Print shows each finding with its source line, and closes with the counts.
func (t *Terminal) Print(r Report) error {
	var out strings.Builder
	for _, f := range r.Findings {
		out.WriteString(t.finding(f) + "\n")
	}
	if len(r.Findings) > 0 || !r.Incomplete {
		out.WriteString(t.counts(r.Findings, r.Excused))
	}
	_, err := io.WriteString(t.out, out.String())
	return err
}

func (t *Terminal) finding(f check.Finding) string {
	text := t.paint(bold, printable.Line(place(f.Site))+":") + " " + t.paint(red, f.Rule)
	if f.Function != "" {
		text += " in " + printable.Line(f.Function)
	}
	return text + "\n" + t.wrap("  ", "  ", Sentence(f)) + t.source(f) + t.list(chainDetail(f)) + t.list(routesDetail(f)) + t.fix(f)
}

// list gives each item a line, and breaks none, so that its place can be clicked.
func (t *Terminal) list(d detail) string {
	text, lead := "", t.label(cyan, d.label+":")
	for _, item := range d.items {
		text, lead = text+lead+printable.Line(item)+"\n", indent
	}
	return text
}

func (t *Terminal) source(f check.Finding) string {
	number := fmt.Sprintf("%6d", f.Start.Line)
	end := f.End.Column - 1
	if f.End.Line > f.Start.Line {
		end = len(f.Text.Line(f.Start.Line))
	}
	code, offset, length := excerpt(f.Text.Line(f.Start.Line), f.Start.Column-1, end, t.width-len(number+" | ")-1)
	return t.paint(faint, number+" |") + " " + code + "\n" +
		t.paint(faint, strings.Repeat(" ", len(number))+" |") + " " + strings.Repeat(" ", offset) + t.paint(red, strings.Repeat("^", length)) + "\n"
}

func (t *Terminal) fix(f check.Finding) string {
	switch {
	case f.Fix == nil:
		return t.fixLine(faint, strings.TrimSuffix("by hand: "+f.NoFix, ": "))
	case f.Fix.Status == check.InDependency:
		return t.fixLine(faint, f.Fix.Title+" (not applied to a dependency)")
	case f.Fix.Status == check.Rejected:
		return t.fixLine(faint, "by hand, as the automatic one did not work")
	case f.Fix.Check != "":
		return t.fixLine(yellow, f.Fix.Title+" (-fix -unsafe-fixes)") + t.wrap(indent, indent, f.Fix.Check)
	}
	return t.fixLine(green, f.Fix.Title+" (-fix)")
}

// indent is as wide as a label.
const indent = "         "

func (t *Terminal) label(s style, label string) string {
	return t.paint(s, fmt.Sprintf("%*s", len(indent)-1, label)) + " "
}

func (t *Terminal) fixLine(s style, text string) string {
	return t.wrap(t.label(s, "fix:"), indent, text)
}

// wrap breaks text between words. The first line starts with lead, which is as wide as indent.
func (t *Terminal) wrap(lead, indent, text string) string {
	room := min(t.width-1, 100) - len(indent)
	var lines []string
	for word := range strings.FieldsSeq(printable.Line(text)) {
		if last := len(lines) - 1; last >= 0 && cells(lines[last])+1+cells(word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	// A break may have put a command at the start of a line.
	return lead + printable.Text(strings.Join(lines, "\n"+indent)) + "\n"
}

func (t *Terminal) counts(findings []check.Finding, excused int) string {
	total, besides := Count(len(findings), "finding", "findings"), ""
	if excused > 0 {
		total, besides = Count(len(findings), "new finding", "new findings"), fmt.Sprintf(", and %d in the baseline", excused)
	}
	if len(findings) == 0 {
		return t.paint(green, strings.Replace(total, "0", "No", 1)) + besides + "\n"
	}
	perRule := make(map[string]int)
	for _, f := range findings {
		perRule[f.Rule]++
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s%s\n", t.paint(bold, total), besides)
	for _, rule := range slices.Sorted(maps.Keys(perRule)) {
		fmt.Fprintf(&out, "%6d  %s\n", perRule[rule], rule)
	}
	if n := check.CountFixes(findings, check.Offered, check.Deferred); n > 0 {
		fmt.Fprintf(&out, "-fix fixes %d.\n", n)
	}
	if n := check.CountFixes(findings, check.NeedsUnsafe); n > 0 {
		fmt.Fprintf(&out, "-unsafe-fixes would offer %s.\n", Count(n, "more fix", "more fixes"))
	}
	return out.String() + t.paint(faint, `"ctrlvet explain RULE" describes a rule.`) + "\n"
}

// Diff writes a unified diff: as it is to a file or pipe, and in colour to a terminal.
func Diff(w io.Writer, diff string) error {
	if t := TerminalOf(w); t != nil {
		diff = t.diff(diff)
	}
	_, err := io.WriteString(w, diff)
	return err
}

func (t *Terminal) diff(diff string) string {
	var out strings.Builder
	for i, line := range slices.Collect(strings.Lines(diff)) {
		text := printable.Text(strings.TrimRight(line, "\r\n"))
		switch {
		case i < 2:
			text = t.paint(bold, text)
		case line[0] == '@':
			text = t.paint(cyan, text)
		case line[0] == '-':
			text = t.paint(red, text)
		case line[0] == '+':
			text = t.paint(green, text)
		}
		out.WriteString(text + "\n")
	}
	return out.String()
}
