package report

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

// An ignore is a //ctrlvet:ignore comment, or a //nolint that includes ctrlvet.
type ignore struct {
	directive
	comment *ast.Comment
	// first and last are the lines that it covers.
	first, last int
}

type directive struct {
	nolint bool
	rules  []string
	reason string
}

// An excuse is what one comment does for one rule.
type excuse struct {
	File        string
	First, Last int
	Rule        string
}

// anyRule is the rule of a //nolint.
const anyRule = ""

func (src *source) excuse(ig *ignore, rule string) excuse {
	return excuse{src.name, ig.first, ig.last, rule}
}

func (src *source) excuses() []excuse {
	var list []excuse
	for _, ig := range src.ignores {
		if ig.nolint {
			list = append(list, src.excuse(ig, anyRule))
		} else if ig.reason != "" {
			for _, rule := range ig.rules {
				list = append(list, src.excuse(ig, rule))
			}
		}
	}
	return list
}

// readIgnores finds the file's ignore comments. One that follows code covers
// its line. One on a line of its own covers the statement, element or
// declaration below it.
func readIgnores(lines *token.File, file *ast.File) []*ignore {
	var ignores []*ignore
	var code map[int]int
	for _, group := range file.Comments {
		for _, comment := range group.List {
			for _, d := range parseDirectives(comment.Text) {
				if code == nil {
					code = codeLines(lines, file)
				}
				line := lineOf(lines, comment.Pos())
				ig := &ignore{directive: d, comment: comment, first: line, last: line}
				if _, trailing := code[line]; !trailing {
					below := lineOf(lines, group.End()) + 1
					ig.last = max(line, code[below])
				}
				ignores = append(ignores, ig)
			}
		}
	}
	return ignores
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
func parseDirectives(comment string) []directive {
	const keyword = "ctrlvet:ignore"
	text, ok := strings.CutPrefix(comment, "//")
	if !ok {
		return nil
	}
	var found []directive
	if includesUs(text) {
		found = append(found, directive{nolint: true})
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
func parseIgnore(args string) directive {
	var d directive
	rest := strings.TrimPrefix(args, ":")
	for more := true; more; {
		rest = strings.TrimSpace(rest)
		end := strings.IndexFunc(rest, func(r rune) bool { return r == ',' || r == ':' || unicode.IsSpace(r) })
		if end < 0 {
			end = len(rest)
		}
		if rule := rest[:end]; rule != "" && !slices.Contains(d.rules, rule) {
			d.rules = append(d.rules, rule)
		}
		rest, more = strings.CutPrefix(strings.TrimSpace(rest[end:]), ",")
	}
	d.reason = strings.TrimLeftFunc(rest, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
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
