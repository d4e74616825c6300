package load

import (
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
		name := pattern
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.options.Dir, name)
		}
		if info, err := os.Stat(name); err == nil && !info.IsDir() && filepath.Ext(name) == ".go" {
			p.files, dirs = append(p.files, filepath.Clean(name)), append(dirs, filepath.Dir(name))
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

// Asked reports whether the user wants the findings in this file of a root.
func (p *Program) Asked(file string) bool {
	return p.files == nil || slices.Contains(p.files, file)
}

// checkFiles fails on a file that was named and would not be read.
func (p *Program) checkFiles(listed []*packages.Package) error {
	for _, file := range p.files {
		if !slices.ContainsFunc(listed, func(pkg *packages.Package) bool { return slices.Contains(pkg.GoFiles, file) }) {
			return fmt.Errorf("%s is left out of its package; see -tags, -test, GOOS and GOARCH", p.short(file))
		}
	}
	return nil
}

// checkWildcards fails on a wildcard that matches nothing, of which the go
// command only warns. Any other pattern comes back as a package with an error.
func (p *Program) checkWildcards(listed []*packages.Package) error {
	for _, pattern := range p.options.Patterns {
		matched := listed
		if len(p.options.Patterns) > 1 && (strings.Contains(pattern, "...") || pattern == "tool") {
			var err error
			if matched, err = p.goList(packages.NeedName, false, []string{pattern}); err != nil {
				return err
			}
		}
		if len(matched) == 0 {
			return fmt.Errorf("%s matched no packages%s", pattern, p.whyUnmatched(pattern))
		}
	}
	return nil
}

// checkDirectories fails on a directory that is written without "./", and so
// taken for an import path. "internal/..." and "cmd/..." would otherwise pass,
// as the Go distribution has such packages.
func (p *Program) checkDirectories(listed []*packages.Package) error {
	for _, pattern := range p.options.Patterns {
		if build.IsLocalImport(pattern) || filepath.IsAbs(pattern) || slices.Contains([]string{"all", "std", "tool", "work"}, pattern) {
			continue
		}
		path := strings.TrimSuffix(strings.TrimSuffix(pattern, "..."), "/")
		dir := filepath.Join(p.options.Dir, path)
		if info, err := os.Stat(dir); path == "" || err != nil || !info.IsDir() {
			continue
		}
		meant := func(pkg *packages.Package) bool {
			return strings.HasPrefix(pkg.PkgPath+"/", path+"/") && (pkg.Module != nil || strings.HasPrefix(pkg.Dir, dir))
		}
		if !slices.ContainsFunc(listed, meant) {
			return fmt.Errorf("%s is read as an import path; for the directory, write ./%[1]s", pattern)
		}
	}
	return nil
}
