package baseline

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

func site(file string, line int, function, code string) check.Site {
	return check.Site{
		Package: "example.com/m", Path: "/" + file, File: file, Function: function,
		Start: check.Position{Line: line}, Text: check.NewText([]byte(strings.Repeat("\n", line-1) + code)),
	}
}

// reached returns a finding at origin, with a route from each of the sites.
func reached(origin check.Site, cause string, from ...check.Site) check.Finding {
	f := check.Finding{Rule: "datapanic", Cause: cause, Site: origin, Origin: origin, Message: "it panics", Chain: []check.Step{{Site: origin}}}
	for _, s := range from {
		f.Routes = append(f.Routes, check.Route{Site: s, Cause: cause, Message: f.Message, Chain: f.Chain})
	}
	return f
}

func finding(file string, line int, function, code string) check.Finding {
	at := site(file, line, function, code)
	return reached(at, "stop <panic>", at)
}

func match(b Baseline, findings ...check.Finding) Match {
	return b.Match(findings, func(Entry) bool { return true })
}

func TestMatch(t *testing.T) {
	b := Of([]check.Finding{finding("a.go", 5, "F", "old()"), finding("a.go", 9, "G", "gone()"), finding("a.go", 12, "H", "before()")})
	added, elsewhere := finding("b.go", 2, "F", "added()"), finding("b.go", 30, "I", "old()")
	moved, edited := finding("b.go", 7, "F", "\told()\r"), finding("b.go", 20, "H", "edited()")
	edited.Routes[0].Message = "a better message"

	assert.Equal(t, Match{Fresh: []check.Finding{added, elsewhere}, Kept: Of([]check.Finding{moved, edited}), Stale: b[1:2]}, match(b, added, moved, edited, elsewhere))
}

func TestEntryExcusesOneFinding(t *testing.T) {
	first, second := finding("a.go", 1, "F", "same()"), finding("a.go", 2, "F", "same()")
	assert.Equal(t, []check.Finding{second}, match(Of([]check.Finding{first}), first, second).Fresh)
}

func TestEntryExcusesNoOtherCause(t *testing.T) {
	at := site("a.go", 1, "F", "f()")
	m := match(Of([]check.Finding{reached(at, "sleep", at)}), reached(at, "write", at))
	assert.Len(t, m.Fresh, 1)
	assert.Len(t, m.Stale, 1)
}

func TestSecondCauseBehindOneCallIsNew(t *testing.T) {
	call := site("a.go", 1, "F", "g()")
	added, old := reached(site("g.go", 2, "g", "panic(2)"), "stop", call), reached(site("g.go", 5, "g", "panic(1)"), "stop", call)
	assert.Equal(t, []check.Finding{added}, match(Of([]check.Finding{old}), added, old).Fresh)
}

func TestNewRouteIsNewAndShownWhereItStarts(t *testing.T) {
	origin, old, added := site("g.go", 2, "g", "panic(1)"), site("b.go", 1, "Old", "g()"), site("a.go", 1, "Added", "g()")
	b := Of([]check.Finding{reached(origin, "stop", old)})

	fresh := match(b, reached(origin, "stop", added, old)).Fresh
	require.Len(t, fresh, 1)
	assert.Equal(t, added, fresh[0].Site)
	assert.Empty(t, fresh[0].OtherRoutes())

	assert.Empty(t, match(b, reached(origin, "stop", site("b.go", 1, "Renamed", "g()"))).Fresh)
	assert.Empty(t, match(b, reached(site("g.go", 2, "renamed", "panic(1)"), "stop", site("b.go", 1, "Old", "renamed()"))).Fresh)
}

func TestEntryOutOfSightExcusesNothing(t *testing.T) {
	b, today := Of([]check.Finding{finding("a_windows.go", 1, "F", "f()")}), []check.Finding{finding("a_linux.go", 1, "F", "f()")}
	assert.Equal(t, Match{Fresh: today, Unseen: b}, b.Match(today, func(Entry) bool { return false }))
}

func version1(s check.Site, message string) Entry {
	return Entry{Identity: Identity{s.Package, s.Function, "datapanic", ""}, Message: message, File: s.File, Code: code(s)}
}

func TestVersion1EntryChoosesByItsNames(t *testing.T) {
	call := site("a.go", 1, "F", "g()")
	sleep, write := reached(call, "sleep time.Sleep", call), reached(call, "write Secret.Delete", call)
	m := match(Baseline{version1(call, "F writes (g → SecretInterface.Delete)")}, sleep, write)
	assert.Equal(t, Match{Fresh: []check.Finding{sleep}, Kept: Of([]check.Finding{write})}, m)
}

func TestVersion1EntryOnAnEditedLine(t *testing.T) {
	b, edited := Baseline{version1(site("a.go", 1, "F", "before()"), "resource.MustParse is given x")}, site("a.go", 1, "F", "after()")
	assert.Empty(t, match(b, reached(edited, "must resource.MustParse", edited)).Fresh)
	assert.Len(t, match(b, reached(edited, "must regexp.MustCompile", edited)).Fresh, 1)
}

func TestVersion1EntryInAHelperExcusesItsCallers(t *testing.T) {
	helper := site("g.go", 2, "g", "panic(1)")
	m := match(Baseline{version1(helper, "it panics")}, reached(helper, "stop", site("a.go", 1, "A", "g()"), site("b.go", 1, "B", "g()")))
	assert.Empty(t, m.Fresh)
	assert.Len(t, m.Kept, 2)
}

func TestVersion1EntryExcusesNoOtherHandler(t *testing.T) {
	old, added := site("a.go", 1, "A", "g(a)"), site("b.go", 1, "B", "g(b)")
	shared := reached(old, "sleep time.Sleep", old, added)
	shared.Routes[0].Chain, shared.Routes[1].Chain = nil, nil
	fresh := match(Baseline{version1(old, "A sleeps")}, shared).Fresh
	require.Len(t, fresh, 1)
	assert.Equal(t, added, fresh[0].Site)
}

func TestFingerprints(t *testing.T) {
	before := Fingerprints([]check.Finding{finding("a.go", 1, "F", "f()"), finding("a.go", 2, "F", "f()")})
	reworded := finding("b.go", 8, "F", "g()")
	reworded.Message = "a better message"
	after := Fingerprints([]check.Finding{reworded, finding("b.go", 9, "G", "g()")})
	assert.NotEqual(t, before[0], before[1])
	assert.Equal(t, before[0], after[0])
	assert.NotContains(t, before, after[1])
}

const sample = `{"ctrlvet-baseline":2}
{"package":"example.com/m","function":"F","rule":"datapanic","cause":"stop <panic>","file":"b.go","code":"e3b0c442"}
{"package":"example.com/m","function":"G","rule":"datapanic","cause":"stop <panic>","file":"a.go","code":"e3b0c442"}
`

func TestFileIsSortedAndReadsBack(t *testing.T) {
	b := Of([]check.Finding{finding("pkg/a.go", 1, "G", ""), finding("pkg/b.go", 1, "F", "")})
	text, err := b.format()
	require.NoError(t, err)
	assert.Equal(t, sample, string(text)) //nolint:testifylint // the layout matters, and it is JSON Lines

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	require.NoError(t, err)
	for _, text := range []string{sample, "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n\r\n"), strings.TrimSpace(sample), utf16, `{"ctrlvet-baseline":1}` + "\n" + sample} {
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
		"{\x00":                           "not UTF-8",
		`{"ctrlvet-baseline":3}`:          "format version 3",
		sample[:len(sample)-10]:           "f:3: cannot use the baseline: the entry is damaged",
		sample + "null":                   "f:4: cannot use the baseline: the entry is damaged",
		header + "\n<<<<<<< HEAD\n":       "f:2: cannot use the baseline: it has a merge conflict",
		sample + `{"package":"a.b/c"} {}`: "the entry is damaged",
	} {
		_, err := parse("f", []byte(text))
		require.ErrorContains(t, err, want, "%q", text)
	}
	_, err := Read(filepath.Join(t.TempDir(), "none"), "none")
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
