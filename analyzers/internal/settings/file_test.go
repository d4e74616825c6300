package settings

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var rules = []string{"staleretry", "datapanic", "heavyhandler"}

const everyKey = `# A comment.
rules:
  datapanic: false
  staleretry: on
unsafe-fixes: true
heavyhandler:
  strict: true
exclude:
  - ./hack/...
  - path: "**/legacy_*.go"
    rules: [heavyhandler]
blocking-calls:
  - (*example.com/sdk.Client).Upload
  - example.com/sdk.Ping
handler-constructors: example.com/kit.NewHandler
retry-wrappers: ["(example.com/kit.Store[T]).Retry"]
modules: [example.com/kit]
baseline: hack/known
`

var everySetting = &Settings{
	Rules:               map[string]bool{"datapanic": false, "staleretry": true},
	UnsafeFixes:         true,
	Strict:              map[string]bool{"heavyhandler": true},
	Exclude:             []Exclusion{{Path: "hack"}, {Path: "**/legacy_*.go", Rules: []string{"heavyhandler"}}},
	BlockingCalls:       []string{"(example.com/sdk.Client).Upload", "(*example.com/sdk.Client).Upload", "example.com/sdk.Ping"},
	HandlerConstructors: []string{"example.com/kit.NewHandler"},
	RetryWrappers:       []string{"(example.com/kit.Store[T]).Retry", "(*example.com/kit.Store[T]).Retry"},
	Modules:             []string{"example.com/kit"},
	Baseline:            "hack/known",
}

func TestParseReadsEverySpelling(t *testing.T) {
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + everyKey)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"clean":            everyKey,
		"CRLF":             strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"BOM":              "\uFEFF" + everyKey,
		"UTF-16":           string(wide),
		"document markers": "---\n" + everyKey + "---\n",
		"no final newline": strings.TrimSpace(everyKey),
	} {
		s, err := Parse("f.yaml", []byte(text), rules)
		require.NoError(t, err, name)
		assert.Equal(t, everySetting, s, name)
	}
}

func TestSpellingsOfAFunction(t *testing.T) {
	for text, want := range map[string]string{
		"a.b/sdk.Client.Send":    "(*a.b/sdk.Client).Send",
		"a.b/sdk.(*Client).Send": "(*a.b/sdk.Client).Send",
		"(*a.b/sdk.Client).Send": "(a.b/sdk.Client).Send",
		"gopkg.in/sdk.v2.Ping":   "gopkg.in/sdk.v2.Ping",
	} {
		s, err := Parse("f.yaml", []byte("blocking-calls: "+text), rules)
		require.NoError(t, err)
		assert.Contains(t, s.BlockingCalls, want)
	}
}

func TestNoBreakSpaces(t *testing.T) {
	s, err := Parse("f.yaml", []byte("heavyhandler:\n\u00A0\u00A0strict:\u00A0true"), rules)
	require.NoError(t, err)
	assert.True(t, s.Strict["heavyhandler"])
}

func TestParseOfNothingGivesDefaults(t *testing.T) {
	for _, text := range []string{"", "\n", "\uFEFF", "\uFEFF# only\r\n# comments\r\n", "---\n", "exclude:\nheavyhandler:\n"} {
		s, err := Parse("f.yaml", []byte(text), rules)
		require.NoError(t, err, "%q", text)
		assert.Equal(t, new(Settings), s, "%q", text)
	}
}

func TestParseNamesTheMistake(t *testing.T) {
	for text, want := range map[string]string{
		"\nunsafe_fixes: true":                    `f.yaml:2: unknown key "unsafe_fixes"; did you mean "unsafe-fixes"?`,
		"\uFEFFrules:\r\n  stalretry: false\r\n":  `f.yaml:2: unknown rule "stalretry"; did you mean "staleretry"?`,
		"heavyhandler:\n  strikt: true":           `f.yaml:2: unknown key "strikt"; did you mean "strict"?`,
		"strict: true":                            `f.yaml:1: unknown key here: "strict" belongs under "heavyhandler"`,
		"staleretry: false":                       `f.yaml:1: unknown key here: "staleretry" belongs under "rules"`,
		"exclude:\n- path: a\n  rules: [panic]":   `f.yaml:3: unknown rule "panic"; did you mean "datapanic"?`,
		"exclude:\n- rules: [datapanic]":          `f.yaml:2: the exclusion has no path`,
		"exclude:\n- path: a\n  rules: []":        `f.yaml:3: want at least one rule`,
		"heavyhandler: false":                     `a rule is turned on or off under "rules"`,
		"exclude: ['a/[']":                        `f.yaml:1: path "a/[" is a malformed pattern`,
		`exclude: ['pkg\old']`:                    `has a backslash`,
		"exclude: [../other]":                     `lies outside the module`,
		"exclude: ['']":                           `want a path, found ""`,
		"unsafe-fixes: maybe":                     `f.yaml:1: want true or false, found "maybe"`,
		"baseline: [a, b]":                        `want a file name, found a list`,
		"unsafe-fixes:":                           `want true or false, found nothing`,
		"rules: [datapanic]":                      `f.yaml:1: want lines of the form "rule: value", found a list`,
		"unsafe-fixes: true\nunsafe-fixes: false": `f.yaml:2: key "unsafe-fixes" is given twice`,
		"blocking-calls: [Upload]":                `"Upload" names no function`,
		"blocking-calls: [example.com/sdk]":       `names no function`,
		"modules: [example.com/kit@v1.0.0]":       `is no module path`,
		"rules:\n\tdatapanic: false":              `f.yaml:2: found character that cannot start any token; indent with spaces`,
		"exclude:\n  - **/old":                    `quote a path that starts with *`,
		"modules: []\n---\nunsafe-fixes: true":    `f.yaml:3: a second document`,
	} {
		_, err := Parse("f.yaml", []byte(text), rules)
		assert.ErrorContains(t, err, want, "%q", text)
	}
}

func TestDecode(t *testing.T) {
	s, err := Decode(map[string]any{"rules": map[string]any{"datapanic": false}, "exclude": []any{"hack"}}, rules)
	require.NoError(t, err)
	assert.Equal(t, &Settings{Rules: map[string]bool{"datapanic": false}, Exclude: []Exclusion{{Path: "hack"}}}, s)

	s, err = Decode(nil, rules)
	require.NoError(t, err)
	assert.Equal(t, new(Settings), s)

	_, err = Decode(map[string]any{"module": "a.b"}, rules)
	assert.EqualError(t, err, `ctrlvet settings: unknown key "module"; did you mean "modules"?`)
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{everyKey, "", "rules: &a {datapanic: *a}", "exclude: &a [*a]", "? [a]\n: b", "\xff\xfe#"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := Parse("f.yaml", text, rules)
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "f.yaml:"), "%v", err)
			return
		}
		for rule := range s.Rules {
			require.Contains(t, rules, rule)
		}
		for _, e := range s.Exclude {
			require.NotEmpty(t, e.Path)
			require.Subset(t, rules, e.Rules)
			e.matches("pkg/a.go")
		}
	})
}
