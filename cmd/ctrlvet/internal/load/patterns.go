package load

import (
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// resolveFiles returns the patterns with each file replaced by its directory.
// The go command would make a package of the files alone. A baseline does not
// know that package, and a fix that compiles in it may break the real one.
func (p *Program) resolveFiles() ([]string, error) {
	var dirs, others []string
	for _, pattern := range p.options.Patterns {
		if strings.TrimSpace(pattern) == "" {
			return nil, errors.New("a package pattern is empty; to check everything, give none")
		}
		name := pattern
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.options.Dir, name)
		}
		if info, err := os.Stat(name); err == nil && !info.IsDir() && filepath.Ext(name) == ".go" {
			p.files, dirs = append(p.files, filepath.Clean(name)), append(dirs, DirPattern(p.options.Dir, filepath.Dir(name)))
		} else {
			others = append(others, pattern)
		}
	}
	switch {
	case dirs == nil:
		return others, nil
	case others == nil:
		return dirs, nil
	}
	return nil, fmt.Errorf("found no Go file %s; name either files or packages", others[0])
}

// DirPattern names a directory to a go command that runs in base. It is
// relative, since a "..." in the checkout's own path would be read as a wildcard.
func DirPattern(base, dir string) string {
	below, err := filepath.Rel(base, dir)
	if err != nil { // on another drive
		return dir
	}
	return "./" + filepath.ToSlash(below)
}

// Asked reports whether the user wants the findings in this file of a root.
func (p *Program) Asked(file string) bool {
	return p.files == nil || slices.Contains(p.files, file)
}

// checkFiles fails on a file that was named and would not be read.
func (p *Program) checkFiles(matched []*listed) error {
	for _, file := range p.files {
		if !slices.ContainsFunc(matched, func(pkg *listed) bool { return slices.Contains(pkg.Files, file) }) {
			return fmt.Errorf("%s is left out of its package; see -tags, -test, GOOS and GOARCH", p.short(file))
		}
	}
	return nil
}

// checkWildcards fails on a wildcard that matches nothing, of which the go
// command only warns. Any other pattern comes back as a package with an error.
func (p *Program) checkWildcards(matched []*listed) error {
	for _, pattern := range p.options.Patterns {
		count := len(matched)
		if len(p.options.Patterns) > 1 && (strings.Contains(pattern, "...") || pattern == "tool") && !p.holdsAny(pattern, matched) {
			alone, err := p.goList(packages.NeedName, false, []string{pattern})
			if err != nil {
				return err
			}
			count = len(alone)
		}
		if count > 0 {
			continue
		}
		if err := p.whyUnmatched(pattern); err != nil {
			return err
		}
	}
	return nil
}

// holdsAny reports whether the pattern is dir/..., and covers one of the packages.
func (p *Program) holdsAny(pattern string, matched []*listed) bool {
	dir := p.wildcardDir(pattern)
	return slices.ContainsFunc(matched, func(pkg *listed) bool { return Within(dir, pkg.Dir) })
}

func (p *Program) wildcardDir(pattern string) string { return WildcardDir(p.options.Dir, pattern) }

// WildcardDir returns the directory of a pattern such as ./pkg/..., and "" for any other.
func WildcardDir(base, pattern string) string {
	dir, ok := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
	switch {
	case !ok || strings.Contains(dir, "..."):
		return ""
	case filepath.IsAbs(dir):
		return filepath.Clean(dir)
	case build.IsLocalImport(dir):
		return filepath.Join(base, dir)
	}
	return ""
}

// checkDirectories fails on a directory that is written without "./", and so
// taken for an import path. "internal/..." and "cmd/..." would otherwise pass,
// as the Go distribution has such packages.
func (p *Program) checkDirectories(matched []*listed) error {
	for _, pattern := range p.options.Patterns {
		if build.IsLocalImport(pattern) || filepath.IsAbs(pattern) || slices.Contains([]string{"all", "std", "tool", "work"}, pattern) {
			continue
		}
		path := strings.TrimSuffix(strings.TrimSuffix(pattern, "..."), "/")
		dir := filepath.Join(p.options.Dir, path)
		if info, err := os.Stat(dir); path == "" || err != nil || !info.IsDir() {
			continue
		}
		meant := func(pkg *listed) bool {
			return strings.HasPrefix(pkg.Path+"/", path+"/") && (pkg.Module != nil || strings.HasPrefix(pkg.Dir, dir))
		}
		if !slices.ContainsFunc(matched, meant) {
			return fmt.Errorf("%s is read as an import path; for the directory, write ./%[1]s", pattern)
		}
	}
	return nil
}
