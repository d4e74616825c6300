package cases

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Line is a line of a fixture.
type Line struct {
	File   string
	Number int
}

func (l Line) String() string { return fmt.Sprintf("%s:%d", l.File, l.Number) }

// Wants holds the patterns of the want comments that no finding has met yet.
type Wants map[Line][]*regexp.Regexp

// Read adds the want comments of a rule's fixture, under the given file name.
func (w Wants) Read(rule, name string, fset *token.FileSet, file *ast.File) error {
	var failures []error
	for _, group := range file.Comments {
		for _, c := range group.List {
			text := strings.Replace(strings.TrimSuffix(c.Text, "*/"), "/* want ", "// want ", 1)
			_, quoted, ok := strings.Cut(text, "// want ")
			if !ok {
				continue
			}
			at := Line{name, fset.PositionFor(c.Pos(), false).Line}
			var err error
			if w[at], err = parsePatterns(rule, quoted); err != nil {
				failures = append(failures, fmt.Errorf("%v: %w", at, err))
			}
		}
	}
	return errors.Join(failures...)
}

func parsePatterns(rule, text string) ([]*regexp.Regexp, error) {
	var patterns []*regexp.Regexp
	for text = strings.TrimSpace(text); text != ""; {
		quoted, err := strconv.QuotedPrefix(text)
		if err != nil {
			return nil, errors.New("a want comment holds quoted patterns")
		}
		pattern, _ := strconv.Unquote(quoted)
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		if re.MatchString(" (" + rule + ")") { // the end of every message
			return nil, fmt.Errorf("%#q matches any finding; match the part of the message that makes the case", pattern)
		}
		patterns, text = append(patterns, re), strings.TrimSpace(text[len(quoted):])
	}
	return patterns, nil
}

// Meet takes away one pattern on the line that matches the message, if there is one.
func (w Wants) Meet(at Line, message string) bool {
	i := slices.IndexFunc(w[at], func(re *regexp.Regexp) bool { return re.MatchString(message) })
	if i >= 0 {
		w[at] = slices.Delete(w[at], i, i+1)
	}
	return i >= 0
}

// Unmet describes the patterns that are left.
func (w Wants) Unmet() []string {
	var unmet []string
	for at, patterns := range w {
		for _, re := range patterns {
			unmet = append(unmet, fmt.Sprintf("%v: no finding matches %#q", at, re))
		}
	}
	slices.Sort(unmet)
	return unmet
}
