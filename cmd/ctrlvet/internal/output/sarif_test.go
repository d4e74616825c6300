package output

import (
	"bytes"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xeipuuv/gojsonschema"
)

// sarifSchema returns the OASIS schema, which go-sarif holds in an unexported
// constant. Its own Validate would check our log only as it has understood it.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	require.NoError(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	require.NoError(t, err)
	schema, err := gojsonschema.NewSchema(gojsonschema.NewBytesLoader(bytes.Split(source, []byte("`"))[1]))
	require.NoError(t, err)
	return schema
}

func TestSARIFObeysTheSchema(t *testing.T) {
	schema := sarifSchema(t)
	violations := func(log string) []gojsonschema.ResultError {
		result, err := schema.Validate(gojsonschema.NewStringLoader(log))
		require.NoError(t, err)
		return result.Errors()
	}
	clean, faulty := written(t, "sarif"), written(t, "sarif", ordinary, awkward)
	assert.Contains(t, clean, `"results": []`)
	assert.Empty(t, violations(clean))
	assert.Empty(t, violations(faulty))
	assert.NotEmpty(t, violations(strings.ReplaceAll(faulty, "deletedRegion", "region")), "the schema must be able to object")
}

func TestSARIFContent(t *testing.T) {
	log, err := sarif.FromString(written(t, "sarif", ordinary, awkward))
	require.NoError(t, err)
	run := log.Runs[0]
	first, second := run.Results[0], run.Results[1]

	rule := run.Tool.Driver.Rules[first.RuleIndex]
	assert.Equal(t, "ignore", *rule.ID)
	assert.Contains(t, *rule.Help.Markdown, "//ctrlvet:ignore <rule>")
	assert.NotEqual(t, first.PartialFingerprints["primaryLocationLineHash"], second.PartialFingerprints["primaryLocationLineHash"])
	assert.Equal(t, "cmd/c.go", *first.RelatedLocations[0].PhysicalLocation.ArtifactLocation.URI)
	step := first.CodeFlows[0].ThreadFlows[0].Locations[1].Location
	assert.Equal(t, "Update", *step.Message.Text)
	assert.Equal(t, "pkg/b.go", *step.PhysicalLocation.ArtifactLocation.URI)
	assert.Equal(t, 7, *step.PhysicalLocation.Region.StartLine)
	assert.Contains(t, writtenReport(t, "sarif", Report{Incomplete: true}), `"executionSuccessful": false`)

	bounds := func(r *sarif.Region) []int { return []int{*r.StartLine, *r.StartColumn, *r.EndLine, *r.EndColumn} }
	edits := first.Fixes[0].ArtifactChanges[0].Replacements
	assert.Equal(t, []int{2, 1, 2, 1}, bounds(edits[0].DeletedRegion))
	assert.Equal(t, "get()\r\n", *edits[0].InsertedContent.Text)
	assert.Equal(t, []int{2, 15, 2, 18}, bounds(edits[1].DeletedRegion))
	assert.Empty(t, second.Fixes, "an unsafe fix is not offered unasked")

	place := second.Locations[0].PhysicalLocation
	assert.Equal(t, []int{1, 9, 2, 2}, bounds(place.Region))
	uri, err := url.Parse(*place.ArtifactLocation.URI)
	require.NoError(t, err)
	assert.Equal(t, "./"+awkward.File, uri.Path)
	assert.Contains(t, *second.Message.Text, `m\[k\](x) and {{0}}`)
}
