package survey

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// planModules makes a part of each module, or of all those that share a workspace.
func (s *Survey) planModules() {
	areas := s.walk.areasBelow(s.Dir)
	// Outside any module, the go command decides: it may be in GOPATH mode.
	if own := areas[0]; !own.isModule() && len(areas) > 1 {
		if areas = areas[1:]; own.folders != nil {
			s.note("no module holds the Go files in %s, so they are left out", s.someDirs(own.folders))
		}
	}
	workspaces := make(map[string]*part)
	for _, a := range areas {
		if err := s.planModule(a, workspaces); err != nil {
			s.fail(a.dir, err)
		}
	}
}

func (s *Survey) planModule(a *area, workspaces map[string]*part) error {
	if wanted, err := s.wants(a); !wanted {
		return err
	}
	w, err := config.WorkspaceOf(a.root, s.GoWork)
	if err != nil {
		return err
	}
	goWork := s.GoWork
	if w.File != "" && !slices.Contains(w.Roots, a.root) {
		w, goWork = config.Workspace{}, "off"
	}
	p := workspaces[w.File]
	if p == nil || w.File == "" {
		p = &part{dir: a.dir, goWork: goWork}
		if p.config, err = w.Load(s.Dir, a.root); err != nil {
			return err
		}
		s.Overrides.Override(p.config)
		s.parts, workspaces[w.File] = append(s.parts, p), p
	}
	p.patterns, p.folders = append(p.patterns, load.DirPattern(p.dir, filepath.Join(a.dir, "..."))), append(p.folders, a.folders...)
	return nil
}

// wants reports whether the area has a Go file that the settings do not exclude.
// A module without settings of its own can be excluded by the one around it.
func (s *Survey) wants(a *area) (bool, error) {
	m, err := config.ReadModule(s.Dir, a.root)
	if err != nil {
		return false, err
	}
	if m.Text == nil && a.dir != s.Dir {
		// A mistake in the outer settings is reported for the outer module.
		outer, err := config.ReadModule(s.Dir, config.Root(filepath.Dir(a.root)))
		if err == nil && outer.Settings.Excludes("", a.root) {
			return false, nil
		}
	}
	s.Overrides.Override(config.Config{m})
	return slices.ContainsFunc(a.folders, func(f load.Folder) bool { return slices.ContainsFunc(f.GoFiles(), m.Wants) }), nil
}

// planPatterns gives the patterns the go command's meaning, and names the modules that they stop at.
func (s *Survey) planPatterns(c config.Config) {
	p := &part{config: c, dir: s.Dir, goWork: s.GoWork, patterns: s.Patterns}
	s.parts = []*part{p}
	var nested []string
	for _, pattern := range s.Patterns {
		dir := p.wildcardDir(pattern)
		if dir == "" {
			continue
		}
		areas := s.walk.areasBelow(dir)
		p.folders = append(p.folders, areas[0].folders...)
		for _, a := range areas[1:] {
			if wanted, err := s.wants(a); wanted || err != nil {
				nested = append(nested, a.dir)
			}
		}
	}
	var names []string
	for _, dir := range nested {
		if !slices.Contains(s.walk.starts, dir) {
			names = append(names, s.short(dir))
		}
	}
	if names != nil {
		s.note("the patterns leave out the modules in %s; give no pattern to check every module", all(names))
	}
}

// wildcardDir returns the directory of a pattern such as ./pkg/... or example.com/m/pkg/...
func (p *part) wildcardDir(pattern string) string {
	for _, m := range p.config {
		if rest, ok := strings.CutPrefix(pattern, m.Settings.Module+"/"); ok && m.Settings.Module != "" {
			return load.WildcardDir(m.Dir, "./"+rest)
		}
	}
	return load.WildcardDir(p.dir, pattern)
}
