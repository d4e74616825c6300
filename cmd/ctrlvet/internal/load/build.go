package load

import (
	"cmp"
	"go/build"
	"go/build/constraint"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Build is the configuration that decides which files are part of a package.
type Build struct {
	context build.Context
	// noCompiler names the C compiler for want of which the go command turned cgo off.
	noCompiler string
	// cgoDeclined says that the user turned it off.
	cgoDeclined bool
}

// Build returns the configuration that the program was listed with.
func (p *Program) Build() *Build {
	b := &Build{context: build.Default, cgoDeclined: os.Getenv("CGO_ENABLED") == "0"}
	b.context.GOOS, b.context.GOARCH, b.context.BuildTags = p.env.GOOS, p.env.GOARCH, splitTags(p.tags())
	b.context.CgoEnabled = p.env.CGO_ENABLED == "1"
	native := p.env.GOOS == p.env.GOHOSTOS && p.env.GOARCH == p.env.GOHOSTARCH
	if _, err := exec.LookPath(p.env.CC); err != nil && native {
		b.noCompiler = p.env.CC
	}
	return b
}

// Tags returns the build tags that the user gave.
func (b *Build) Tags() []string { return slices.Clone(b.context.BuildTags) }

// MissingCompiler returns the name of the C compiler, if that is what cgo lacks.
func (b *Build) MissingCompiler() string { return b.noCompiler }

// NeedsCgo reports whether the file is left out only because cgo is off, and
// the user has not asked for that.
func (b *Build) NeedsCgo(file string) bool {
	if b.context.CgoEnabled || b.cgoDeclined {
		return false
	}
	withCgo := b.context
	withCgo.CgoEnabled = true
	matches, _ := withCgo.MatchFile(filepath.Split(file))
	return matches && isCgo(file)
}

// Constrains reports whether a build constraint leaves the file out. One that
// says "ignore" is meant to, and does not count.
func (b *Build) Constrains(file string) bool {
	matches, err := b.context.MatchFile(filepath.Split(file))
	return err == nil && !matches && !slices.Contains(TagsOf(file), "ignore")
}

// tags returns the value of -tags that the go command goes by: ours, or else the last in GOFLAGS.
func (p *Program) tags() string {
	var last string
	for _, match := range tagsFlag.FindAllStringSubmatch(p.env.GOFLAGS, -1) {
		last = strings.Join(match[1:], "")
	}
	return cmp.Or(p.options.Tags, last)
}

var tagsFlag = regexp.MustCompile(`(?:^|\s)(?:--?tags=(\S*)|'--?tags=([^']*)'|"--?tags=([^"]*)")`)

// splitTags reads the value of -tags, in which the go command also takes spaces.
func splitTags(tags string) []string {
	return strings.Fields(strings.ReplaceAll(tags, ",", " "))
}

// TagsOf returns the tags that a file's build constraints mention.
func TagsOf(file string) []string {
	var tags []string
	text, _ := header(file) // a file that cannot be read has none
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			expr.Eval(func(tag string) bool { // Eval asks about every tag
				tags = append(tags, tag)
				return false
			})
		}
	}
	return tags
}
