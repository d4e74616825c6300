package lsp

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// siteOn returns the last three bytes of a file of one line.
func siteOn(path, line string) check.Site {
	return check.Site{
		Path: path, Function: "F", Text: check.NewText([]byte(line)),
		Start: check.Position{Line: 1, Column: len(line) - 2}, End: check.Position{Line: 1, Column: len(line) + 1},
	}
}

func TestDiagnosticHasTheChainAndTheRulesPage(t *testing.T) {
	here := siteOn("/my op/a.go", "\uFEFF😀é f()")
	f := check.Finding{
		Rule: "datapanic", Site: here, Message: "it panics (datapanic)", NoFix: "no error is returned",
		Chain:  []check.Step{{Name: "parse", Site: siteOn("/my op/b.go", "g()")}},
		Routes: []check.Route{{Site: here}, {Site: siteOn("/my op/c.go", "h()")}},
	}
	got, err := json.Marshal(new(server).diagnostic(f))
	require.NoError(t, err)
	const whole = `{"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 3}}`
	assert.JSONEq(t, `{
		"range": {"start": {"line": 0, "character": 4}, "end": {"line": 0, "character": 7}},
		"severity": 2, "source": "ctrlvet", "code": "datapanic", "message": "it panics\nno fix: no error is returned",
		"codeDescription": {"href": "https://github.com/ctrlvet/ctrlvet/blob/main/docs/rules/datapanic.md"},
		"relatedInformation": [
			{"message": "parse", "location": {"uri": "file:///my%20op/b.go", "range": `+whole+`}},
			{"message": "from F", "location": {"uri": "file:///my%20op/c.go", "range": `+whole+`}}
		]
	}`, string(got))
}

func TestIgnoreCommentLandsOutsideStringsAndComments(t *testing.T) {
	for line, want := range map[string]string{
		"\tf()":        " //ctrlvet:ignore datapanic ",
		"\tf() // why": "\t//ctrlvet:ignore datapanic \n",
		"\tf(`text":    "",
		"\tf() /* why": "",
	} {
		edit, ok := ignoreComment(check.Finding{Rule: "datapanic", Site: siteOn("/a.go", line)})
		assert.Equal(t, want != "", ok, line)
		assert.Equal(t, want, edit.NewText, line)
	}
}
