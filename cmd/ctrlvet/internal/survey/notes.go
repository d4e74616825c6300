package survey

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

func (s *Survey) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, text) {
		s.Notes = append(s.Notes, text)
	}
}

// noteUnreadSettings names the settings that a user would expect the run to follow, and it does not.
func (s *Survey) noteUnreadSettings() {
	dirs := []string{s.Dir}
	for _, p := range s.listed() {
		for _, pkg := range slices.Concat(p.program.Roots, p.program.Unwanted) {
			if pkg.Own {
				dirs = append(dirs, pkg.Dir)
			}
		}
	}
	for _, dir := range distinct(dirs) {
		// Above all modules, a file still serves to name their one baseline.
		if stray := config.Stray(dir); stray != "" && (filepath.Dir(stray) != s.Home.Dir || !s.Home.OnlyBaseline()) {
			s.note("%s governs no module; it belongs beside go.mod", s.short(stray))
		}
	}
	for _, p := range s.parts {
		for _, m := range p.config {
			for _, name := range config.Lookalikes(m.Dir) {
				if name != s.Home.Baseline() {
					s.note("%s is not read; settings belong in %s", s.short(name), config.FileName)
				}
			}
			if name := m.Baseline(); name != "" && name != s.Home.Baseline() && s.Patterns == nil {
				s.note("%s names a baseline, which only a run in that module reads", m.File)
			}
		}
	}
}

// accountForFiles names the files that the build configuration left out unasked.
func (s *Survey) accountForFiles() {
	for _, p := range s.listed() {
		build := p.program.Build()
		files, unlisted := p.leftOut()
		files = slices.DeleteFunc(files, func(file string) bool { return load.IsTest(file) && !s.Tests })
		var cgo, emptied []string
		for _, file := range files {
			switch dir := filepath.Dir(file); {
			case build.NeedsCgo(file):
				cgo = append(cgo, s.short(file))
			case unlisted[dir] && build.Constrains(file):
				emptied = append(emptied, s.short(dir))
			}
		}
		if emptied != nil {
			s.note("build constraints leave out every file in %s; see -tags, GOOS and GOARCH", all(emptied))
		}
		switch compiler := build.MissingCompiler(); {
		case cgo == nil:
		case compiler == "":
			s.note("cgo is off, which leaves out %s", all(cgo))
		default:
			s.failures = append(s.failures, fmt.Errorf("cgo needs the C compiler %s, so these files were not checked: %s; install it, or set CGO_ENABLED=0 to do without them", compiler, all(cgo)))
		}
	}
}

// leftOut returns the files that are not excluded and in no package, and those
// of their directories that the go command did not list.
func (p *part) leftOut() (files []string, unlisted map[string]bool) {
	listed := make(map[string]bool)
	for _, pkg := range slices.Concat(p.program.Roots, p.program.Unwanted) {
		listed[pkg.Dir] = true
		for _, file := range pkg.Ignored {
			if pkg.Own && p.program.Wants(pkg, []string{file}) {
				files = append(files, file)
			}
		}
	}
	unlisted = make(map[string]bool)
	for _, f := range p.folders {
		if listed[f.Dir] {
			continue
		}
		unlisted[f.Dir] = true
		root := config.Root(f.Dir)
		m := p.config[max(0, slices.IndexFunc(p.config, func(m config.Module) bool { return m.Dir == root }))]
		files = append(files, slices.DeleteFunc(f.GoFiles(), func(file string) bool { return !m.Wants(file) })...)
	}
	return files, unlisted
}

// notePassedOver names the user's packages that are part of the build, and lie where no wildcard looks.
func (s *Survey) notePassedOver() {
	var dirs []string
	for _, p := range s.listed() {
		for _, pkg := range p.program.Packages() {
			if pkg.Module != nil && pkg.Module.Main && s.walk.passedOver(pkg.Dir) && !p.program.Named()[pkg.Path] && p.program.Wants(pkg, pkg.Files) {
				dirs = append(dirs, s.short(pkg.Dir))
			}
		}
	}
	if dirs != nil {
		s.note("imported but not checked: %s; wildcards pass over links, testdata and names that start with . or _, so name or exclude each", some(dirs))
	}
}

// noteIdleTags names the tags that no file of the run or of its libraries mentions.
func (s *Survey) noteIdleTags() {
	parts := s.listed()
	if len(parts) == 0 {
		return
	}
	idle := parts[0].program.Build().Tags()
	strike := func(files []string) {
		for i := 0; i < len(files) && len(idle) > 0; i++ {
			mentioned := load.TagsOf(files[i])
			idle = slices.DeleteFunc(idle, func(tag string) bool { return slices.Contains(mentioned, tag) })
		}
	}
	for _, p := range parts {
		for _, f := range p.folders {
			strike(f.GoFiles())
		}
		for _, pkg := range slices.Concat(p.program.Unwanted, p.program.Packages()) {
			strike(slices.Concat(pkg.Files, pkg.Ignored))
		}
	}
	if len(idle) > 0 {
		s.note("no file mentions the build tag %s, so it selects nothing", strings.Join(idle, " or "))
	}
}

func (s *Survey) noteIdleSettings() {
	for _, p := range s.listed() {
		for _, m := range p.config {
			mentioned := slices.DeleteFunc(p.program.Packages(), func(pkg *load.Package) bool { return !m.Mentions(pkg.Path, pkg.Name) })
			for _, note := range m.Idle(p.checker.Declarations(mentioned)) {
				s.note("%s", note)
			}
		}
	}
}

func (s *Survey) someDirs(folders []load.Folder) string {
	var dirs []string
	for _, f := range folders {
		dirs = append(dirs, s.short(f.Dir))
	}
	return some(dirs)
}

// all lists the names in order, each once.
func all(names []string) string { return strings.Join(distinct(names), ", ") }

// some is like [all], for a list that may be too long to be of use.
func some(names []string) string {
	const most = 10
	if names = distinct(names); len(names) > most {
		return fmt.Sprintf("%s and %d more", all(names[:most]), len(names)-most)
	}
	return all(names)
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
