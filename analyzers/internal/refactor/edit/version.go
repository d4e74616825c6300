package edit

import (
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	used := module.Version{Path: modulePath, Version: required}
	for _, r := range mod.Replace {
		if r.Old.Path == modulePath && r.Old.Version == required {
			used = r.New
			break
		}
		if r.Old.Path == modulePath && r.Old.Version == "" {
			used = r.New
		}
	}
	version := used.Version
	if used.Path != modulePath {
		version = forkedFrom(modulePath, version, required)
	}
	// A bare commit, and client-go's old v12.0.0+incompatible, say nothing about the release.
	if base, err := module.PseudoVersionBase(version); version == "v0.0.0" || err == nil && base == "" || semver.Build(version) != "" {
		return ""
	}
	return Version(version)
}

// forkedFrom returns the release that a fork's version stands for, or "" if the
// fork counts its own way. Forks of Kubernetes tag its libraries as they tag the
// whole: client-go v1.32.1-k3s1 is v0.32.1.
func forkedFrom(modulePath, fork, required string) string {
	release := strings.TrimSuffix(semver.Canonical(fork), semver.Prerelease(fork))
	if strings.HasPrefix(modulePath, "k8s.io/") {
		if rest, ok := strings.CutPrefix(release, "v1."); ok {
			release = "v0." + rest
		}
		if semver.Major(release) == "v0" && semver.Compare(release, "v0.17") >= 0 { // the first such tag
			return release
		}
	}
	if semver.MajorMinor(release) == semver.MajorMinor(required) {
		return release
	}
	return ""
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
