package ignore

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// A Comment is a //ctrlvet:ignore, or a //nolint that includes ctrlvet.
type Comment struct {
	Directive
	Lines
	Node *ast.Comment
}

// A Directive is what a comment says.
type Directive struct {
	Nolint bool
	Rules  []string
	Reason string
}

func (c *Comment) excuses() []Excuse {
	if c.Nolint {
		return []Excuse{{Lines: c.Lines}}
	}
	var list []Excuse
	for _, rule := range c.Rules {
		if c.Reason != "" {
			list = append(list, Excuse{c.Lines, rule})
		}
	}
	return list
}

// parseFile finds the file's ignore comments. One that follows code covers
// its line. One on a line of its own covers the statement, element or
// declaration below it.
func parseFile(lines *token.File, file *ast.File) []*Comment {
	var found []*Comment
	var code map[int]int
	for _, group := range file.Comments {
		for _, comment := range group.List {
			for _, d := range parseDirectives(comment.Text) {
				if code == nil {
					code = codeLines(lines, file)
				}
				line := lineOf(lines, comment.Pos())
				c := &Comment{d, Lines{chain.Position(lines, comment.Pos()).Filename, line, line}, comment}
				if _, trailing := code[line]; !trailing {
					below := lineOf(lines, group.End()) + 1
					c.Last = max(line, code[below])
				}
				found = append(found, c)
			}
		}
	}
	return found
}

// codeLines maps each line with code to the last line of the longest node that
// starts on it, or to zero if nodes only end there.
func codeLines(lines *token.File, file *ast.File) map[int]int {
	code := make(map[int]int)
	ast.Inspect(file, func(n ast.Node) bool {
		if _, comment := n.(*ast.CommentGroup); comment || n == nil {
			return false
		}
		first, last := lineOf(lines, n.Pos()), lineOf(lines, n.End())
		code[first] = max(code[first], last)
		code[last] = max(code[last], 0)
		return true
	})
	return code
}

func lineOf(lines *token.File, pos token.Pos) int { return chain.Position(lines, pos).Line }

// parseDirectives reads a comment. A line has room for only one, so an ignore
// may follow another tool's directive. In prose or an example it does not count.
func parseDirectives(comment string) []Directive {
	const keyword = "ctrlvet:ignore"
	text, ok := strings.CutPrefix(comment, "//")
	if !ok {
		return nil
	}
	var found []Directive
	if includesUs(text) {
		found = append(found, Directive{Nolint: true})
	}
	args, ok := strings.CutPrefix(strings.TrimLeft(text, " "), keyword)
	if prose := strings.IndexAny(text, " \t") == 0; !ok && !prose {
		_, args, ok = strings.Cut(text, "//"+keyword)
	}
	if ok {
		found = append(found, parseIgnore(args))
	}
	return found
}

// parseIgnore reads " rule[,rule] reason".
func parseIgnore(args string) Directive {
	var d Directive
	rest := strings.TrimPrefix(args, ":")
	for more := true; more; {
		rest = strings.TrimSpace(rest)
		end := strings.IndexFunc(rest, func(r rune) bool { return r == ',' || r == ':' || unicode.IsSpace(r) })
		if end < 0 {
			end = len(rest)
		}
		if rule := rest[:end]; rule != "" && !slices.Contains(d.Rules, rule) {
			d.Rules = append(d.Rules, rule)
		}
		rest, more = strings.CutPrefix(strings.TrimSpace(rest[end:]), ",")
	}
	d.Reason = strings.TrimLeftFunc(rest, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return d
}

// includesUs reports whether golangci-lint reads text as a nolint for ctrlvet.
func includesUs(text string) bool {
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, "/ "), "nolint")
	if !ok {
		return false
	}
	linters, named := strings.CutPrefix(rest, ":")
	if !named {
		return rest == "" || rest[0] == ' '
	}
	linters, _, _ = strings.Cut(linters, "//")
	for name := range strings.SplitSeq(strings.ToLower(linters), ",") {
		words := strings.Fields(name)
		if len(words) > 0 && (words[0] == "ctrlvet" || words[0] == "all") {
			return true
		}
		if len(words) > 1 {
			break // the rest is an explanation
		}
	}
	return false
}
