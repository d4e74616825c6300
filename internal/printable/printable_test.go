package printable

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var lines = map[string]string{
	`pod.Labels["größe"] → 世 a::b`: `pod.Labels["größe"] → 世 a::b`,
	"a\n\r\t\x1b[2J\x7f\u009b":     `a\n\r\t\x1b[2J\x7f\u009b`,
	"a\u202eb\U000e0001":           `a\u202eb\U000e0001`,
	" \u00a0::warning::x":          " \u00a0" + `:\x3awarning::x`,
	"a ##[error] ###vso[task.x]":   `a ##\x5berror] ###vso\x5btask.x]`,
}

func TestLine(t *testing.T) {
	for text, want := range lines {
		assert.Equal(t, want, Line(text))
		assert.Equal(t, want, Line(want), "escaping twice")
	}
}

func TestTextKeepsItsLayout(t *testing.T) {
	assert.Equal(t, "a:\n\tb\\r\n\t:\\x3aerror::c\n", Text("a:\n\tb\r\n\t::error::c\n"))
}

func TestJSONKeepsItsValue(t *testing.T) {
	for text := range lines {
		encoded, err := json.Marshal([]string{text})
		require.NoError(t, err)
		escaped := JSON(string(encoded))
		assert.JSONEq(t, string(encoded), escaped)
		assert.Equal(t, escaped, Line(escaped), "something is left to escape")
	}
}
