package load

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
)

// sources reads files, and notices one that is saved between two readings.
type sources struct {
	// overlay holds the edited text of files that have not been written yet.
	overlay map[string][]byte
	// digests maps a file's name to the digest of its text on disk when first read.
	digests sync.Map
	changed atomic.Bool
}

// read returns a text that the caller may overwrite.
func (s *sources) read(name string) ([]byte, error) {
	if text, ok := s.overlay[name]; ok {
		return bytes.Clone(text), nil
	}
	text, err := os.ReadFile(name)
	if first, ok := s.digests.Load(name); ok && first != cache.DigestOf(text) {
		s.changed.Store(true)
	}
	return text, err
}

func (s *sources) digest(name string) cache.Digest {
	if text, ok := s.overlay[name]; ok {
		return cache.DigestOf(text)
	}
	digest, ok := s.digests.Load(name)
	if !ok {
		text, _ := os.ReadFile(name) // parsing reports the error
		digest, _ = s.digests.LoadOrStore(name, cache.DigestOf(text))
	}
	return digest.(cache.Digest)
}

// Digest covers all that decides what a package means, except for its imports.
func (p *Program) Digest(pkg *Package) cache.Digest {
	digests := []cache.Digest{cache.DigestOf(fmt.Sprintf("%q %q %q %q %q", pkg.Path, pkg.Files, pkg.errors, p.env.GOVERSION, p.env.GOARCH))}
	files := pkg.Files
	switch m := pkg.Module; {
	case !pkg.Full && p.isFrozen(pkg.Dir):
		files = nil
	case pkg.Full && m != nil:
		digests = append(digests, cache.DigestOf(m.Path, m.Version, m.GoVersion, fmt.Sprint(pkg.Own, isLocal(m))))
		files = slices.Concat(files, pkg.compiled, []string{m.GoMod})
	case pkg.Full:
		files = slices.Concat(files, pkg.compiled)
	}
	for _, name := range files {
		digests = append(digests, p.sources.digest(name))
	}
	return cache.Combine(digests...)
}

// ReadFile returns a file's text, with the edits that have been made to it.
func (p *Program) ReadFile(name string) ([]byte, error) { return p.sources.read(name) }

// Unsteady reports whether a file was saved during the run. From then on, what
// is read may not be what [Program.Digest] stands for.
func (p *Program) Unsteady() bool { return p.sources.changed.Load() }
