package config

import (
	"maps"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// A Workspace is a go.work file. The zero value stands for none.
type Workspace struct {
	File string
	// Roots are the directories of its modules.
	Roots    []string
	replaced map[string]string
}

// WorkspaceOf finds the workspace of dir as the go command does with that value
// of GOWORK. Asking it would cost a process for every package under go vet.
func WorkspaceOf(dir, goWork string) (Workspace, error) {
	name := goWork
	if name == "" || name == "auto" {
		name = findUp(dir, "go.work")
	}
	if name == "" || name == "off" {
		return Workspace{}, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return Workspace{}, err
	}
	work, err := modfile.ParseWork(name, text, nil)
	if err != nil {
		return Workspace{}, err
	}
	w := Workspace{File: name, replaced: make(map[string]string)}
	for _, use := range work.Use {
		w.Roots = append(w.Roots, resolve(filepath.Dir(name), use.Path))
	}
	addReplaced(w.replaced, filepath.Dir(name), work.Replace)
	return w, nil
}

// Load reads the module at home, and then the workspace's others.
// Messages name files as seen from base.
func (w Workspace) Load(base, home string) (Config, error) {
	var c Config
	for i, root := range append([]string{home}, w.Roots...) {
		if i > 0 && root == home {
			continue
		}
		m, err := ReadModule(base, root)
		if err != nil {
			return nil, err
		}
		maps.Copy(m.Replaced, w.replaced)
		c = append(c, m)
	}
	return c, nil
}

// addReplaced notes the replacements that name a directory, which have no version.
func addReplaced(dirs map[string]string, base string, replacements []*modfile.Replace) {
	for _, r := range replacements {
		if r.New.Version == "" {
			dirs[r.Old.Path] = resolve(base, r.New.Path)
		}
	}
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func findUp(dir, name string) string {
	for {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}
