package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/module"

	"github.com/ctrlvet/ctrlvet/internal/spell"
)

// Parse reads a settings file that may mention the given rules.
func Parse(name string, text []byte, rules []string) (*Settings, error) {
	r := &reader{name: name, rules: rules}
	s := new(Settings)
	// Text that is copied from a web page often has no-break spaces.
	if utf8.Valid(text) {
		text = bytes.ReplaceAll(text, []byte("\u00A0"), []byte(" "))
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for seen := false; ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return s, nil
		case err != nil:
			return nil, syntaxError(name, err)
		}
		root := document.Content[0]
		if isNull(root) {
			continue
		}
		if seen {
			r.fail(root, "a second document starts here; remove the --- above it")
		}
		seen = true
		if r.settings(root, s); len(r.errs) > 0 {
			return nil, errors.Join(r.errs...)
		}
	}
}

// Decode reads settings that another program has parsed into maps and slices.
func Decode(value any, rules []string) (*Settings, error) {
	var root yaml.Node
	if err := root.Encode(value); err != nil {
		return nil, fmt.Errorf("ctrlvet settings: %w", err)
	}
	r := &reader{rules: rules}
	s := new(Settings)
	if r.settings(&root, s); len(r.errs) > 0 {
		return nil, errors.Join(r.errs...)
	}
	return s, nil
}

// syntaxError puts the YAML parser's complaint in the form of the others, with the usual cause.
func syntaxError(name string, err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.Contains(text, "cannot start any token"):
		text += "; indent with spaces, not tabs, and quote a value that starts with ` or @"
	case strings.Contains(text, "expected alphabetic or numeric character"), strings.Contains(text, "unknown anchor"):
		text += "; quote a path that starts with *"
	}
	if located, ok := strings.CutPrefix(text, "line "); ok {
		return fmt.Errorf("%s:%s", name, located)
	}
	return fmt.Errorf("%s: %s", name, text)
}

// A reader turns YAML nodes into settings and collects every mistake.
type reader struct {
	name  string // empty if the nodes come from no file
	rules []string
	errs  []error
}

// keys says what to do with the value of each key that a mapping may have.
type keys map[string]func(*yaml.Node)

func (r *reader) settings(n *yaml.Node, s *Settings) {
	known := keys{
		"rules":                func(n *yaml.Node) { s.Rules = r.switches(n) },
		"exclude":              func(n *yaml.Node) { s.Exclude = list(n, r.exclusion) },
		"unsafe-fixes":         func(n *yaml.Node) { s.UnsafeFixes = r.boolean(n) },
		"blocking-calls":       func(n *yaml.Node) { s.BlockingCalls = r.functions(n) },
		"handler-constructors": func(n *yaml.Node) { s.HandlerConstructors = r.functions(n) },
		"retry-wrappers":       func(n *yaml.Node) { s.RetryWrappers = r.functions(n) },
		"modules":              func(n *yaml.Node) { s.Modules = list(n, r.module) },
		"baseline":             func(n *yaml.Node) { s.Baseline, _ = r.text(n, "a file name") },
	}
	strict := make(map[string]bool)
	for _, rule := range StrictRules {
		known[rule] = func(n *yaml.Node) {
			if r.strict(n) {
				strict[rule], s.Strict = true, strict
			}
		}
	}
	r.mapping(n, "key", known)
}

func (r *reader) strict(n *yaml.Node) (strict bool) {
	if n.Kind == yaml.ScalarNode && !isNull(n) {
		r.fail(n, `want "strict: true" below this key; a rule is turned on or off under "rules"`)
		return false
	}
	r.mapping(n, "key", keys{"strict": func(n *yaml.Node) { strict = r.boolean(n) }})
	return strict
}

func (r *reader) switches(n *yaml.Node) map[string]bool {
	on := make(map[string]bool)
	known := make(keys)
	for _, rule := range r.rules {
		known[rule] = func(n *yaml.Node) { on[rule] = r.boolean(n) }
	}
	r.mapping(n, "rule", known)
	return on
}

func (r *reader) exclusion(n *yaml.Node) Exclusion {
	if n.Kind != yaml.MappingNode {
		return Exclusion{Path: r.pattern(n)}
	}
	var e Exclusion
	before := len(r.errs)
	r.mapping(n, "key", keys{
		"path": func(n *yaml.Node) { e.Path = r.pattern(n) },
		"rules": func(n *yaml.Node) {
			if e.Rules = list(n, r.rule); len(e.Rules) == 0 {
				r.fail(n, "want at least one rule; leave the key out to exclude them all")
			}
		},
	})
	if e.Path == "" && len(r.errs) == before {
		r.fail(n, "the exclusion has no path")
	}
	return e
}

func (r *reader) pattern(n *yaml.Node) string {
	text, ok := r.text(n, "a path")
	if !ok {
		return ""
	}
	// People write directories as they do for the go command and for git.
	pattern := path.Clean(strings.TrimPrefix(strings.TrimSuffix(text, "/..."), "/"))
	switch {
	case pattern == ".":
		return "**"
	case strings.Contains(pattern, `\`):
		r.fail(n, "path %q has a backslash; write paths with /", text)
	case pattern == ".." || strings.HasPrefix(pattern, "../"):
		r.fail(n, "path %q lies outside the module", text)
	case !doublestar.ValidatePattern(pattern):
		r.fail(n, "path %q is a malformed pattern", text)
	}
	return pattern
}

func (r *reader) rule(n *yaml.Node) string {
	name, ok := r.text(n, "a rule")
	if ok && !slices.Contains(r.rules, name) {
		r.unknown(n, "rule", r.rules)
	}
	return name
}

func (r *reader) functions(n *yaml.Node) []string {
	return slices.Concat(list(n, r.function)...)
}

// function returns the full names that a function's name may stand for. People
// write methods in several ways, and a name that never matched would go unnoticed.
func (r *reader) function(n *yaml.Node) []string {
	const (
		pkg      = `([^\s()*]+)`
		name     = `([\pL_][\pL\pN_]*)`
		typeName = `([\pL_][\pL\pN_]*(?:\[[^\]]+\])?)`
	)
	text, ok := r.text(n, "a function")
	if !ok {
		return nil
	}
	var names []string
	if regexp.MustCompile(`^` + pkg + `\.` + name + `$`).MatchString(text) {
		names = append(names, text)
	}
	for _, method := range []string{
		`^\(\*?` + pkg + `\.` + typeName + `\)\.` + name + `$`, // as go/types has it
		`^` + pkg + `\.\(\*?` + typeName + `\)\.` + name + `$`, // as in a stack trace
		`^` + pkg + `\.` + typeName + `\.` + name + `$`,        // as for go doc
	} {
		if m := regexp.MustCompile(method).FindStringSubmatch(text); m != nil {
			receiver := m[1] + "." + m[2]
			names = append(names, "("+receiver+")."+m[3], "(*"+receiver+")."+m[3])
		}
	}
	if names == nil {
		r.fail(n, "%q names no function; write example.com/sdk.Upload or (*example.com/sdk.Client).Upload", text)
	}
	return names
}

func (r *reader) module(n *yaml.Node) string {
	name, ok := r.text(n, "a module path")
	if ok && module.CheckImportPath(name) != nil {
		r.fail(n, "%q is no module path; write it as in go.mod, without a version", name)
	}
	return name
}

func (r *reader) boolean(n *yaml.Node) bool {
	switch strings.ToLower(n.Value) {
	case "true", "on", "yes":
		return true
	case "false", "off", "no":
	default:
		r.fail(n, "want true or false, found %s", describe(n))
	}
	return false
}

func (r *reader) text(n *yaml.Node, what string) (string, bool) {
	text := strings.TrimSpace(n.Value)
	if n.Kind != yaml.ScalarNode || isNull(n) || text == "" {
		r.fail(n, "want %s, found %s", what, describe(n))
		return "", false
	}
	return text, true
}

func (r *reader) mapping(n *yaml.Node, what string, known keys) {
	if isNull(n) {
		return
	}
	if n.Kind != yaml.MappingNode {
		r.fail(n, "want lines of the form \"%s: value\", found %s", what, describe(n))
		return
	}
	seen := make(map[string]bool)
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		switch read := known[key.Value]; {
		case read == nil && known[r.parentOf(key.Value)] != nil:
			r.fail(key, "unknown key here: %q belongs under %q", key.Value, r.parentOf(key.Value))
		case read == nil:
			r.unknown(key, what, slices.Sorted(maps.Keys(known)))
		case seen[key.Value]:
			r.fail(key, "%s %q is given twice", what, key.Value)
		default:
			seen[key.Value] = true
			read(resolve(pair[1]))
		}
	}
}

// parentOf returns the key that a name must stand under, if any.
func (r *reader) parentOf(name string) string {
	switch {
	case name == "strict":
		return StrictRules[0]
	case slices.Contains(r.rules, name):
		return "rules"
	}
	return ""
}

// list reads a sequence, or a single item that stands for one.
func list[T any](n *yaml.Node, item func(*yaml.Node) T) []T {
	if isNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []T{item(n)}
	}
	var items []T
	for _, child := range n.Content {
		items = append(items, item(resolve(child)))
	}
	return items
}

func (r *reader) unknown(n *yaml.Node, what string, valid []string) {
	r.fail(n, "unknown %s %q; did you mean %q?", what, n.Value, spell.Nearest(n.Value, valid))
}

func (r *reader) fail(n *yaml.Node, format string, args ...any) {
	where := "ctrlvet settings"
	if r.name != "" {
		where = fmt.Sprintf("%s:%d", r.name, n.Line)
	}
	r.errs = append(r.errs, fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...)))
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

func describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case isNull(n):
		return "nothing"
	}
	return fmt.Sprintf("%q", n.Value)
}
