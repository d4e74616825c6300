package load

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A CodeError says that packages cannot be found, parsed or type-checked.
type CodeError struct {
	messages []string
	// dirs has the directory of each message's package, if that is known.
	dirs map[string]string
	// older is set if the binary may be to blame.
	older error
}

func (e *CodeError) Error() string {
	return errors.Join(errors.New(strings.Join(e.messages, "\n")), e.older).Error()
}

// In returns the part of e that is about the packages in dir, or nil.
func (e *CodeError) In(dir string) *CodeError {
	messages := slices.DeleteFunc(slices.Clone(e.messages), func(message string) bool { return e.dirs[message] != dir })
	if len(messages) == 0 {
		return nil
	}
	return &CodeError{messages, e.dirs, e.older}
}

// codeError returns the first few messages about a package as an error, if there are any.
func (p *Program) codeError(pkg *Package, messages []string) error {
	const most = 10
	if len(messages) == 0 {
		return nil
	}
	if more := len(messages) - most; more > 0 {
		messages = append(messages[:most:most], fmt.Sprintf("and %d more errors in %s", more, pkg.Path))
	}
	dirs := make(map[string]string)
	for _, message := range messages {
		dirs[message] = pkg.Dir
	}
	return &CodeError{messages, dirs, OlderThan(p.env.GOVERSION)}
}

// BrokenTests returns the go command's errors about test files that it could put in no package.
func (p *Program) BrokenTests() error {
	if p.brokenTests == nil {
		return nil
	}
	return &CodeError{messages: p.brokenTests}
}

// JoinErrors is like [errors.Join], but makes one of all code errors, without
// the repeats that come from reading a package with and without its tests.
func JoinErrors(errs ...error) error {
	all, seen := &CodeError{dirs: make(map[string]string)}, make(map[string]bool)
	var others []error
	for _, err := range errs {
		code, ok := err.(*CodeError) //nolint:errorlint // a wrapped one has more to say
		if !ok {
			if err != nil && !seen[err.Error()] {
				others, seen[err.Error()] = append(others, err), true
			}
			continue
		}
		all.older = code.older
		maps.Copy(all.dirs, code.dirs)
		for _, message := range code.messages {
			if !seen[message] {
				all.messages, seen[message] = append(all.messages, message), true
			}
		}
	}
	if all.messages != nil {
		others = slices.Insert(others, 0, error(all))
	}
	return errors.Join(others...)
}

// short makes the file name that starts a message relative to the working directory.
func (p *Program) short(message string) string {
	// The type checker and the go command go on after a line break and a tab. Any other break is the user's text.
	lines := strings.Split(strings.TrimPrefix(message, p.options.Base+string(filepath.Separator)), "\n\t")
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "\n", `\n`)
	}
	return strings.Join(lines, "\n\t")
}
