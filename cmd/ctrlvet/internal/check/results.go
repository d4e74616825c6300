package check

import (
	"fmt"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
)

// A result is all that is kept of a package's analysis.
type result struct {
	// Declarations and Facts are what importers depend on.
	Declarations cache.Digest
	Facts        []byte
	Findings     []Finding
	// Texts holds the digest of each file that the findings show, some of them in other packages.
	Texts map[string]cache.Digest
}

// UseCache makes the checker keep its results in the store. Settings must cover
// all that the rules were configured with.
func (c *Checker) UseCache(store *cache.Store, settings cache.Digest) {
	c.store, c.settings = store, settings
}

func (c *Checker) key(input cache.Digest, root bool) cache.Digest {
	return cache.Combine(input, c.settings, cache.DigestOf(c.dir, fmt.Sprint(root)))
}

// recall returns the result for an input that has been analysed before, or nil.
// That of a root, which has findings too, also serves a package that is only imported.
func (c *Checker) recall(input cache.Digest, root bool) *result {
	if r := c.lookUp(c.key(input, true)); r != nil || root {
		return r
	}
	return c.lookUp(c.key(input, false))
}

func (c *Checker) lookUp(key cache.Digest) *result {
	var r *result
	if known, ok := c.results.Load(key); ok {
		r = known.(*result)
	} else if r = cache.Get[result](c.store, key); r == nil {
		return nil
	}
	texts := make(map[string]*Text)
	for path, digest := range r.Texts {
		content, _ := c.program.ReadFile(path)
		if cache.DigestOf(content) != digest {
			return nil
		}
		texts[path] = NewText(content)
	}
	return r.withTexts(texts)
}

func (c *Checker) remember(input cache.Digest, root bool, r *result) {
	bare := r.withTexts(nil)
	bare.Texts = make(map[string]cache.Digest)
	for _, f := range r.Findings {
		f.Moved(func(site Site) Site {
			if _, seen := bare.Texts[site.Path]; !seen {
				bare.Texts[site.Path] = cache.DigestOf(site.Text.Bytes)
			}
			return site
		})
	}
	c.results.Store(c.key(input, root), bare)
	if !c.program.Unsteady() {
		cache.Put(c.store, c.key(input, root), bare)
	}
}

// withTexts returns a copy whose sites refer to the given texts.
func (r result) withTexts(texts map[string]*Text) *result {
	findings := make([]Finding, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = f.Moved(func(site Site) Site {
			site.Text = texts[site.Path]
			return site
		})
	}
	r.Findings = findings
	return &r
}
