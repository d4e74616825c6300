package load

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/imports"
	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
)

// A listing is what the go command says about some patterns, in a form that can be cached.
type listing struct {
	// Matched are the packages that the patterns name.
	Matched []*listed
	// Imported are all the others.
	Imported []*listed
}

// A listed is one package of a listing.
type listed struct {
	ID, Path, Name, Dir, ForTest string
	Module                       *packages.Module
	Files, Ignored               []string
	// Imports maps each import path to an ID.
	Imports            map[string]string
	Errors, TestErrors []string
}

func (p *Program) listAfresh(tests bool, patterns []string) (*listing, error) {
	matched, err := p.goList(graphMode, tests, patterns)
	l := new(listing)
	for pkg := range packages.Postorder(matched) {
		flat := &listed{
			ID: pkg.ID, Path: pkg.PkgPath, Name: pkg.Name, Dir: pkg.Dir, ForTest: pkg.ForTest, Module: pkg.Module,
			Files: pkg.GoFiles, Ignored: pkg.IgnoredFiles, Imports: make(map[string]string, len(pkg.Imports)),
		}
		flat.Errors, flat.TestErrors = p.errorsOf(pkg)
		for path, imported := range pkg.Imports {
			flat.Imports[path] = imported.ID
		}
		if slices.Contains(matched, pkg) {
			l.Matched = append(l.Matched, flat)
		} else {
			l.Imported = append(l.Imported, flat)
		}
	}
	return l, err
}

func (l *listing) all() []*listed { return slices.Concat(l.Matched, l.Imported) }

// list spares the go command if nothing that it reads has changed. It takes
// longer than all the rest of a cached run.
func (p *Program) list(patterns []string) (*listing, error) {
	if !p.canCacheListing() {
		return p.listAfresh(p.options.Tests, patterns)
	}
	key, watched := p.listingKey(patterns, &p.sources)
	gone := func(pkg *listed) bool { // as after go clean -modcache
		_, err := os.Stat(pkg.Dir)
		return err != nil
	}
	if l := cache.Get[listing](p.options.Cache, key); l != nil && !slices.ContainsFunc(l.Imported, gone) {
		return l, nil
	}
	l, err := p.listAfresh(p.options.Tests, patterns)
	// An error may be the network's, and the key may not cover every package.
	unfit := func(pkg *listed) bool { return pkg.Errors != nil || !watched[pkg.Dir] && !p.isFrozen(pkg.Dir) }
	// Only a watched package shows that a wildcard starts in a watched directory, and not in testdata or behind a link.
	unwatched := func(pattern string) bool { return strings.Contains(pattern, "...") && !p.holdsAny(pattern, l.Matched) }
	if err == nil && len(l.Matched) > 0 && !slices.ContainsFunc(l.all(), unfit) && !slices.ContainsFunc(patterns, unwatched) {
		if after, _ := p.listingKey(patterns, new(sources)); after == key {
			cache.Put(p.options.Cache, key, l)
		}
	}
	return l, err
}

// canCacheListing is false where the listing depends on more than [Program.listingKey] knows.
func (p *Program) canCacheListing() bool {
	_, noDriver := exec.LookPath("gopackagesdriver")
	outside := func(pattern string) bool { // a wildcard could match a new package there
		return strings.Contains(pattern, "...") && !slices.ContainsFunc(p.options.Trees, func(tree string) bool {
			return Within(tree, p.wildcardDir(pattern))
		})
	}
	return p.options.Cache != nil && filepath.Base(p.env.GOMOD) == "go.mod" && !slices.ContainsFunc(p.options.Patterns, outside) &&
		noDriver != nil && os.Getenv("GOPACKAGESDRIVER") == "" &&
		!strings.Contains(p.env.GOFLAGS, "-overlay") && !strings.Contains(p.env.GOFLAGS, "-modfile")
}

// isFrozen reports whether dir belongs to a release of Go or of a module, which never changes.
func (p *Program) isFrozen(dir string) bool {
	return Within(p.env.GOMODCACHE, dir) || Within(p.env.GOROOT, dir) && strings.HasPrefix(p.env.GOVERSION, "go1") && !strings.Contains(p.env.GOVERSION, "devel")
}

// listingKey digests the go command's input: its settings, the files that
// choose modules, the names of files, and each Go file as far as its imports.
// It also returns the directories that it covers.
func (p *Program) listingKey(patterns []string, texts *sources) (cache.Digest, map[string]bool) {
	vendor := p.env.vendorDir()
	files := []string{p.env.GOWORK, p.env.GOWORK + ".sum"}
	folders, watched := make(map[string]Folder), make(map[string]bool)
	for _, tree := range slices.Concat(p.options.Trees, []string{vendor}) {
		files = append(files, filepath.Join(tree, "go.mod"), filepath.Join(tree, "go.sum"), filepath.Join(tree, "modules.txt"))
		for _, f := range Folders(tree) {
			folders[f.Dir], watched[f.Dir] = f, true
		}
	}
	digests := make([]cache.Digest, len(folders))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, dir := range slices.Sorted(maps.Keys(folders)) {
		readers.Go(func() error {
			digests[i] = folders[dir].digest(texts, Within(vendor, dir))
			return nil
		})
	}
	_ = readers.Wait()
	o := p.options
	request := []string{fmt.Sprintf("listing %q %q %q %q %q %t", p.env, o.Dir, o.Base, patterns, o.Tags, o.Tests)}
	for _, name := range files {
		text, err := os.ReadFile(name)
		request = append(request, string(text), fmt.Sprint(err))
	}
	return cache.Combine(cache.DigestOf(request...), cache.Combine(digests...)), watched
}

// digest covers vendored files whole. They seldom change, and their digests are needed anyway.
func (f Folder) digest(texts *sources, vendored bool) cache.Digest {
	digests := []cache.Digest{cache.DigestOf(f.Dir, fmt.Sprint(f.err)), cache.DigestOf(f.Names...)}
	for _, name := range f.GoFiles() {
		if vendored {
			digests = append(digests, texts.digest(name))
		} else {
			text, err := header(name)
			digests = append(digests, cache.DigestOf(string(text), fmt.Sprint(err)))
		}
	}
	return cache.Combine(digests...)
}

// header returns a Go file up to the end of its imports.
func header(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return imports.ReadImports(file, false, nil)
}
