package baseline

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

func finding(file string, line int, function, code string) check.Finding {
	return check.Finding{
		Rule: "datapanic", Package: "example.com/m", File: file, Function: function, Message: `"x" <panics> (datapanic)`,
		Start: check.Position{Line: line}, Text: check.NewText([]byte(strings.Repeat("\n", line-1) + code)),
	}
}

func everywhere(Entry) bool { return true }

func TestMatch(t *testing.T) {
	b := Of([]check.Finding{finding("a.go", 5, "F", "old()"), finding("a.go", 9, "G", "gone()"), finding("a.go", 12, "H", "before()")})
	added, elsewhere := finding("b.go", 2, "F", "added()"), finding("b.go", 30, "I", "old()")

	fresh, stale, unseen := b.Match([]check.Finding{added, finding("b.go", 7, "F", "\told()\r"), finding("b.go", 20, "H", "edited()"), elsewhere}, everywhere)
	assert.Equal(t, []check.Finding{added, elsewhere}, fresh)
	assert.Equal(t, b[1:2], stale)
	assert.Empty(t, unseen)
}

func TestEntryExcusesOneFinding(t *testing.T) {
	first, second := finding("a.go", 1, "F", "same()"), finding("a.go", 2, "F", "same()")
	fresh, _, _ := Of([]check.Finding{first}).Match([]check.Finding{first, second}, everywhere)
	assert.Equal(t, []check.Finding{second}, fresh)
}

func TestEntryOutOfSightExcusesNothing(t *testing.T) {
	b := Of([]check.Finding{finding("a_windows.go", 1, "F", "f()")})
	fresh, stale, unseen := b.Match([]check.Finding{finding("a_linux.go", 1, "F", "f()")}, func(Entry) bool { return false })
	assert.Len(t, fresh, 1)
	assert.Empty(t, stale)
	assert.Equal(t, b, unseen)
}

func TestFingerprints(t *testing.T) {
	before := Fingerprints([]check.Finding{finding("a.go", 1, "F", "f()"), finding("a.go", 2, "F", "f()")})
	after := Fingerprints([]check.Finding{finding("b.go", 8, "F", "g()"), finding("b.go", 9, "G", "g()")})
	assert.NotEqual(t, before[0], before[1])
	assert.Equal(t, before[0], after[0])
	assert.NotContains(t, before, after[1])
}

const sample = `{"ctrlvet-baseline":1}
{"package":"example.com/m","function":"F","rule":"datapanic","message":"\"x\" <panics> (datapanic)","file":"b.go","code":"e3b0c442"}
{"package":"example.com/m","function":"G","rule":"datapanic","message":"\"x\" <panics> (datapanic)","file":"a.go","code":"e3b0c442"}
`

func TestFileIsSortedAndReadsBack(t *testing.T) {
	b := Of([]check.Finding{finding("pkg/a.go", 1, "G", ""), finding("pkg/b.go", 1, "F", "")})
	text, err := b.format()
	require.NoError(t, err)
	assert.Equal(t, sample, string(text)) //nolint:testifylint // the layout matters, and it is JSON Lines

	for _, text := range []string{sample, "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n\r\n"), strings.TrimSpace(sample)} {
		read, err := parse("f", []byte(text))
		require.NoError(t, err)
		assert.ElementsMatch(t, b, read)
	}
}

func TestDamageIsAnError(t *testing.T) {
	header, entries, _ := strings.Cut(sample, "\n")
	for text, want := range map[string]string{
		"":                                "f: cannot use the baseline: it is empty",
		entries:                           "f:1: cannot use the baseline: it does not start with",
		"{}":                              "it does not start with",
		"\xff\xfe{\x00":                   "not UTF-8",
		`{"ctrlvet-baseline":2}`:          "format version 2",
		sample[:len(sample)-10]:           "f:3: cannot use the baseline: the entry is damaged",
		sample + "null":                   "f:4: cannot use the baseline: the entry is damaged",
		header + "\n<<<<<<< HEAD\n":       "f:2: cannot use the baseline: it has a merge conflict",
		sample + `{"package":"a.b/c"} {}`: "the entry is damaged",
	} {
		_, err := parse("f", []byte(text))
		require.ErrorContains(t, err, want, "%q", text)
	}
	_, err := Read(filepath.Join(t.TempDir(), "none"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(sample[:70]))
	f.Fuzz(func(t *testing.T, text []byte) {
		b, err := parse("f", text)
		if err != nil {
			require.Nil(t, b)
			return
		}
		written, err := b.format()
		require.NoError(t, err)
		again, err := parse("f", written)
		require.NoError(t, err)
		require.ElementsMatch(t, b, again)
	})
}
