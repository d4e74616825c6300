package edit

import (
	"go/ast"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/tools/go/analysis"
)

// A Version is the release of a library that the user builds with, or "" if
// that is unknown. An unknown version is neither at least nor below any other.
type Version string

// AtLeast reports whether v is known to be release, such as "v0.31", or a later one.
func (v Version) AtLeast(release string) bool {
	return v != "" && semver.Compare(string(v), release) >= 0
}

// Below reports whether v is known to be older than release.
func (v Version) Below(release string) bool {
	return v != "" && semver.Compare(string(v), release) < 0
}

// Version returns the version of a module, such as k8s.io/client-go, by the
// user's go.mod.
func (b *Builder) Version(modulePath string) Version {
	return versionIn(b.editor.goMod(), modulePath)
}

func versionIn(mod *modfile.File, modulePath string) Version {
	if mod == nil {
		return ""
	}
	required := ""
	for _, r := range mod.Require {
		if r.Mod.Path == modulePath {
			required = r.Mod.Version
		}
	}
	version := required
	for _, r := range mod.Replace {
		if r.Old.Path == modulePath && r.Old.Version == required {
			version = r.New.Version
			break
		}
		if r.Old.Path == modulePath && r.Old.Version == "" {
			version = r.New.Version
		}
	}
	// A bare commit, and client-go's old v12.0.0+incompatible, say nothing about the release.
	if base, err := module.PseudoVersionBase(version); version == "v0.0.0" || err == nil && base == "" || semver.Build(version) != "" {
		return ""
	}
	return Version(version)
}

// provides reports whether the user's module can import pkgPath without a new requirement.
func (e *Editor) provides(pkgPath string) bool {
	mod := e.goMod()
	return mod == nil || mod.Module != nil && within(pkgPath, mod.Module.Mod.Path) ||
		slices.ContainsFunc(mod.Require, func(r *modfile.Require) bool { return within(pkgPath, r.Mod.Path) })
}

// readGoMod returns the go.mod above the package, or nil.
func readGoMod(pass *analysis.Pass) *modfile.File {
	dir := filepath.Dir(pass.Fset.File(pass.Files[0].FileStart).Name())
	for _, f := range pass.Files { // cgo's translations lie elsewhere
		if !ast.IsGenerated(f) {
			dir = filepath.Dir(pass.Fset.File(f.FileStart).Name())
		}
	}
	for ; ; dir = filepath.Dir(dir) {
		name := filepath.Join(dir, "go.mod")
		if data, err := os.ReadFile(name); err == nil {
			mod, _ := modfile.Parse(name, data, nil) // the go command has accepted it; if we cannot, the versions are unknown
			return mod
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
	}
}
