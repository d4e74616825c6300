package output

import (
	"errors"
	"fmt"
	"html"
	"os"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/printable"
)

// annotations are workflow commands. The log shows only a command's text, and
// GitHub makes annotations of the first ten alone, so the text repeats the place.
func annotations(r Report) (string, error) {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "::error file=%s,line=%d,col=%d", property.Replace(printable.Line(f.File)), f.Start.Line, f.Start.Column)
		if f.End.Line == f.Start.Line { // GitHub refuses columns on several lines
			fmt.Fprintf(&out, ",endColumn=%d", f.End.Column)
		}
		fmt.Fprintf(&out, ",title=ctrlvet %s::%s\n", f.Rule, data.Replace(paragraph(f)))
	}
	return out.String(), nil
}

// addToJobSummary lists the findings on the page of a GitHub job, if this is one.
func addToJobSummary(r Report) error {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" || len(r.Findings) == 0 {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("job summary: %w", err)
	}
	_, err = file.WriteString(jobSummary(r))
	return errors.Join(err, file.Close())
}

// jobSummary is an HTML block, since Markdown leaves the text in one alone.
func jobSummary(r Report) string {
	const room = 1<<20 - 4096 // GitHub drops a summary of more than 1 MiB
	cell := func(text string) string { return html.EscapeString(printable.Line(text)) }
	var out strings.Builder
	fmt.Fprintf(&out, "\n### ctrlvet: %s\n\n", Count(len(r.Findings), "finding", "findings"))
	out.WriteString("<table>\n<tr><th>Place</th><th>Rule</th><th>Finding</th></tr>\n")
	for i, f := range r.Findings {
		row := fmt.Sprintf("<tr><td><code>%s</code></td><td>%s</td><td>%s</td></tr>\n", cell(place(f.Site)), f.Rule, cell(Sentence(f)))
		if out.Len()+len(row) > room {
			return fmt.Sprintf("%s</table>\n\nThe log has the other %d.\n", &out, len(r.Findings)-i)
		}
		out.WriteString(row)
	}
	return out.String() + "</table>\n"
}
