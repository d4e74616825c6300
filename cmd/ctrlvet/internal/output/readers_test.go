package output

import (
	"encoding/json"
	"encoding/xml"
	"testing"

	"github.com/joshdk/go-junit"
	"github.com/phayes/checkstyle"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xeipuuv/gojsonschema"
)

func TestJUnitReader(t *testing.T) {
	read := func(text string) junit.Suite {
		suites, err := junit.Ingest([]byte(text))
		require.NoError(t, err)
		require.Len(t, suites, 1)
		return suites[0]
	}
	assert.Equal(t, junit.Totals{Tests: 1, Passed: 1}, read(written(t, "junit")).Totals)
	assert.Equal(t, junit.Totals{Tests: 1, Error: 1}, read(writtenReport(t, "junit", Report{Incomplete: true})).Totals)

	suite := read(written(t, "junit", ordinary, awkward))
	assert.Equal(t, junit.Totals{Tests: 3, Passed: 1, Failed: 2}, suite.Totals)
	assert.Equal(t, "pkg/a.go:2:10 ignore stale", suite.Tests[1].Name)
	assert.Equal(t, "example.com/m", suite.Tests[1].Classname)
	assert.Equal(t, ordinary.Message, suite.Tests[1].Message)
	assert.ErrorContains(t, suite.Tests[2].Error, "\nunsafe fix: check <that>")
}

func TestCheckstyleReader(t *testing.T) {
	var clean, report checkstyle.CheckStyle
	require.NoError(t, xml.Unmarshal([]byte(written(t, "checkstyle")), &clean))
	assert.Empty(t, clean.File)

	require.NoError(t, xml.Unmarshal([]byte(written(t, "checkstyle", ordinary, ordinary, awkward)), &report))
	require.Len(t, report.File, 2)
	assert.Equal(t, "pkg/a.go", report.File[0].Name)
	require.Len(t, report.File[0].Error, 2)
	want := checkstyle.NewError(2, 10, checkstyle.SeverityError, ordinary.Message, "ctrlvet.ignore")
	want.XMLName.Local = "error"
	assert.Equal(t, want, report.File[0].Error[0])
}

// codeQualitySchema says what GitLab's manual asks of a Code Quality report.
const codeQualitySchema = `{"type": "array", "items": {
	"required": ["description", "check_name", "fingerprint", "severity", "location"],
	"properties": {
		"description": {"type": "string"}, "check_name": {"type": "string"}, "fingerprint": {"type": "string"},
		"severity": {"enum": ["info", "minor", "major", "critical", "blocker"]},
		"location": {"required": ["path", "lines"], "properties": {
			"path": {"type": "string", "not": {"pattern": "^\\.?/"}},
			"lines": {"required": ["begin"], "properties": {"begin": {"type": "integer", "minimum": 1}}}
		}}
	}
}}`

func TestCodeQualityObeysTheSchema(t *testing.T) {
	violations := func(report string) []gojsonschema.ResultError {
		result, err := gojsonschema.Validate(gojsonschema.NewStringLoader(codeQualitySchema), gojsonschema.NewStringLoader(report))
		require.NoError(t, err)
		return result.Errors()
	}
	report := written(t, "gitlab", ordinary, ordinary, awkward)
	assert.Empty(t, violations(report))
	assert.Empty(t, violations(written(t, "gitlab")))
	assert.NotEmpty(t, violations("[{}]"), "the schema must be able to object")

	var issues []gitlabIssue
	require.NoError(t, json.Unmarshal([]byte(report), &issues))
	assert.Equal(t, gitlabLocation{"pkg/a.go", gitlabLines{2, 2}}, issues[0].Location)
	assert.NotEqual(t, issues[0].Fingerprint, issues[1].Fingerprint, "GitLab shows only one issue of a fingerprint")
}
