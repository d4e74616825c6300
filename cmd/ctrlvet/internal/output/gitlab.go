package output

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/baseline"
)

// The part of a GitLab Code Quality report that ctrlvet writes.
type (
	gitlabIssue struct {
		Type        string         `json:"type"`
		CheckName   string         `json:"check_name"`
		Description string         `json:"description"`
		Content     gitlabContent  `json:"content"`
		Categories  []string       `json:"categories"`
		Severity    string         `json:"severity"`
		Fingerprint string         `json:"fingerprint"`
		Location    gitlabLocation `json:"location"`
	}
	gitlabContent struct {
		Body string `json:"body"`
	}
	gitlabLocation struct {
		Path  string      `json:"path"`
		Lines gitlabLines `json:"lines"`
	}
	gitlabLines struct {
		Begin int `json:"begin"`
		End   int `json:"end"`
	}
)

func codeQuality(r Report) (string, error) {
	issues := []gitlabIssue{}
	for i, fingerprint := range baseline.Fingerprints(r.Findings) {
		f := r.Findings[i]
		issues = append(issues, gitlabIssue{
			Type: "issue", CheckName: f.Rule, Description: f.Message,
			Content:    gitlabContent{codeBlock(paragraph(f))},
			Categories: []string{"Bug Risk"}, Severity: "major", Fingerprint: fingerprint,
			Location: gitlabLocation{f.File, gitlabLines{f.Start.Line, f.End.Line}},
		})
	}
	return encodeJSON(issues)
}

// codeBlock returns Markdown that shows text as it is.
func codeBlock(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }
