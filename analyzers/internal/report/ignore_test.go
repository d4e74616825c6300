package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/settings"
)

const placements = `
-- a.go --
package m

func line() {
	high() //IGNORE
	high()
}

func statement() {
	//IGNORE
	// and a remark
	for {
		high()
	}
	high()
}

// function is documented.
//
//IGNORE
func function() {
	if true {
		high()
	}
}

func firstLine() { high(); for { //IGNORE
	high()
} }

var element = []int{
	//IGNORE
	high(),
	high(),
}

//line other.go:3
func renumbered() {
	high()
}
`

func TestWhatACommentCovers(t *testing.T) {
	want := []string{
		"a.go:5 called (high) +fix", "a.go:14 called (high) +fix", "a.go:27 called (high) +fix",
		"a.go:33 called (high) +fix", "a.go:38 called (high) +fix",
	}
	for _, comment := range []string{
		"ctrlvet:ignore high it is meant",
		" ctrlvet:ignore absent, high -- it is meant",
		"nolint:errcheck //ctrlvet:ignore high it is meant",
		"nolint:ctrlvet",
		"nolint:errcheck,ctrlvet // it is meant",
		"nolint",
	} {
		code := strings.ReplaceAll(placements, "IGNORE", comment)
		got, _ := analyse(t, settings.Settings{}, code)
		assert.Equal(t, want, got, comment)
	}
	got, _ := analyse(t, settings.Settings{}, strings.ReplaceAll(placements, "IGNORE", "nolint:errcheck"))
	assert.Len(t, got, 10)
}

func TestCommentsInFilesWithCRLF(t *testing.T) {
	got, _ := analyse(t, settings.Settings{}, "-- a.go --\npackage m\r\n//nolint:ctrlvet\r\nvar _ = high()\r\nvar _ = high() //ctrlvet:ignore high\r\n")
	require.Len(t, got, 2)
	assert.Equal(t, "a.go:4 called (high) +fix", got[0])
	assert.Contains(t, got[1], "gives no reason")
}

func TestFaultyComments(t *testing.T) {
	got, _ := analyse(t, settings.Settings{}, `
-- a.go --
package m
func _() {
	high() //ctrlvet:ignore high
	high() //ctrlvet:ignore hihg it is meant
	high() //ctrlvet:ignore high,low it is meant
	_ = 0  //ctrlvet:ignore
	_ = 0  //ctrlvet:ignore absent that rule is off
	_ = 0  //nolint:ctrlvet // golangci-lint judges these
	//ctrlvet:ignore high a blank line parts it from the code

	high()
	// Write //ctrlvet:ignore and a rule, like this:
	//	//ctrlvet:ignore rule reason
}
`)
	assert.Equal(t, []string{
		"a.go:3 called (high) +fix", "a.go:4 called (high) +fix", "a.go:11 called (high) +fix",
		"a.go:3 the ignore comment for high gives no reason, so it silences nothing; say why after the rule's name (ignore)",
		`a.go:4 the ignore comment names the unknown rule "hihg", which silences nothing; did you mean high? (ignore)`,
		"a.go:5 the ignore comment for low matches no finding, so it is unused and would hide the next one; remove it (ignore)",
		"a.go:6 the ignore comment names no rule, so it silences nothing; write //ctrlvet:ignore <rule> <reason> (ignore)",
		"a.go:9 the ignore comment for high matches no finding, so it is unused and would hide the next one; remove it (ignore)",
	}, got)
}

func TestNolintIsLeftToADriverThatReadsIt(t *testing.T) {
	got, _ := analyse(t, settings.Settings{Golangci: true}, `
-- a.go --
package m
var _ = high() //nolint:ctrlvet
var _ = high() //ctrlvet:ignore high it is meant
`)
	assert.Equal(t, []string{"a.go:2 called (high)"}, got)
}
