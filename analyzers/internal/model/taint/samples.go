package taint

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// samplesOf returns texts that a pattern admits: a plain one, and one for each
// choice that the pattern leaves.
func samplesOf(pattern string) []string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	texts := samples(tree)
	// A pattern that is not anchored admits any text around a match.
	const junk = "(x"
	texts = append(texts, texts[0]+junk, junk+texts[0])
	compiled := regexp.MustCompile(pattern)
	return slices.DeleteFunc(texts, func(text string) bool { return !compiled.MatchString(text) })
}

func samples(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{string(re.Rune)}
	case syntax.OpCharClass: // the ends of each range
		for _, r := range re.Rune {
			texts = append(texts, string(r))
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []string{"1", "x", "("}
	case syntax.OpCapture, syntax.OpAlternate:
		for _, sub := range re.Sub {
			texts = append(texts, samples(sub)...)
		}
	case syntax.OpQuest:
		return append([]string{""}, samples(re.Sub[0])...)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return repeated(re)
	case syntax.OpConcat:
		return concatenated(re.Sub)
	}
	if texts == nil {
		return []string{""}
	}
	return texts
}

func repeated(re *syntax.Regexp) (texts []string) {
	least := re.Min
	if re.Op == syntax.OpPlus {
		least = 1
	}
	for _, text := range samples(re.Sub[0]) {
		texts = append(texts, strings.Repeat(text, least), strings.Repeat(text, least+1))
	}
	return texts
}

// concatenated varies one part at a time.
func concatenated(parts []*syntax.Regexp) (texts []string) {
	choices, plain := make([][]string, len(parts)), make([]string, len(parts))
	for i, part := range parts {
		choices[i] = samples(part)
		plain[i] = choices[i][0]
	}
	for i := range parts {
		for _, choice := range choices[i] {
			texts = append(texts, strings.Join(plain[:i], "")+choice+strings.Join(plain[i+1:], ""))
		}
	}
	return texts
}
