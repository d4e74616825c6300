package load

import "bytes"

// declarations returns Go source without its comments and with the bodies of
// its functions emptied, which is far cheaper than parsing them. Lines keep
// their numbers. It overwrites src.
//
// It takes a function to start a line, as gofmt has it. Any other is kept whole.
func declarations(src []byte) []byte {
	var (
		out         = src[:0]
		depth       int  // of all brackets
		inSignature bool // after a top-level "func"
		inBody      bool
	)
	for i := 0; i < len(src); {
		end, keep := i+1, !inBody
		switch c := src[i]; c {
		case '/':
			// A general comment is kept: it may be all that parts two words.
			end = commentEnd(src, i)
			keep = keep && (end == i+1 || src[i+1] == '*')
		case '"', '\'', '`':
			end = literalEnd(src, i)
		case '\n', ';':
			if depth == 0 {
				inSignature = c == '\n' && startsFunc(src[end:])
			}
		case '(', '[', '{':
			if c == '{' && depth == 0 && inSignature && !endsInTypeKeyword(out) {
				inSignature, inBody = false, true
			}
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				inBody, keep = false, true
			}
		default:
			for end < len(src) && !notable[src[end]] {
				end++
			}
		}
		switch {
		case keep:
			out = append(out, src[i:end]...)
		case src[i] == '\n' || src[i] == '`' || src[i] == '/':
			for range bytes.Count(src[i:end], []byte("\n")) {
				out = append(out, '\n')
			}
		}
		i = end
	}
	return out
}

var notable = [256]bool{
	'/': true, '"': true, '\'': true, '`': true, '\n': true, ';': true,
	'(': true, '[': true, '{': true, ')': true, ']': true, '}': true,
}

func startsFunc(line []byte) bool {
	return bytes.HasPrefix(line, []byte("func "))
}

// endsInTypeKeyword reports whether a brace after text might open a result
// type, not a body. If unsure it says so, and the body is merely parsed.
func endsInTypeKeyword(text []byte) bool {
	text = bytes.TrimRight(text, " \t")
	return bytes.HasSuffix(text, []byte("struct")) || bytes.HasSuffix(text, []byte("interface")) || bytes.HasSuffix(text, []byte("*/"))
}

// commentEnd returns the end of the comment at i, or of the slash if it starts none.
func commentEnd(src []byte, i int) int {
	switch rest := src[i:]; {
	case bytes.HasPrefix(rest, []byte("//")):
		if n := bytes.IndexByte(rest, '\n'); n >= 0 {
			return i + n
		}
	case bytes.HasPrefix(rest, []byte("/*")):
		if n := bytes.Index(rest[2:], []byte("*/")); n >= 0 {
			return i + n + len("/**/")
		}
	default:
		return i + 1
	}
	return len(src)
}

// literalEnd returns the end of the string or rune literal at i.
func literalEnd(src []byte, i int) int {
	quote := src[i]
	for i++; i < len(src); i++ {
		switch {
		case src[i] == quote:
			return i + 1
		case src[i] == '\\' && quote != '`':
			i++
		}
	}
	return len(src)
}
