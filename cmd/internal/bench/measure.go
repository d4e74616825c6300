//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ctrlvet/ctrlvet/cmd/internal/cost"
)

// repeats is how often a run is timed, unless it takes too long for that.
const repeats = 3

type bench struct {
	ctrlvet, dir, small string
	withVet, asVettool  bool
	scratch             string // holds the caches
}

// figures are what was measured. One that is zero was not.
type figures struct {
	toolchain    string
	packages     int
	smallPackage string
	editable     []string // a file of each package

	// These runs start from empty caches.
	first, small, everyModule, withoutRetries, std usage
	rulesShare                                     float64
	// These follow a first run.
	unchanged, edited, slowestEdit usage
	editor                         editorFigures
	vet                            vetFigures
}

type vetFigures struct{ cold, cached, compiled, asTool usage }

// A usage is what one run took.
type usage struct {
	wall      time.Duration
	cpu       time.Duration // with that of the processes it started
	peakBytes int64         // of its largest process
}

var retriesOff = []string{"-staleretry=false", "-lostupdate=false", "-unboundedretry=false", "-retryerror=false"}

// survey learns what the module holds. That also downloads its dependencies, so that no timed run does.
func (b bench) survey(ctx context.Context) (*figures, error) {
	pkgs, err := b.list(ctx)
	if err != nil {
		return nil, err
	}
	toolchain, err := b.goOutput(ctx, "version")
	return &figures{
		toolchain: strings.TrimSpace(strings.TrimPrefix(string(toolchain), "go version")),
		packages:  len(pkgs), smallPackage: cmp.Or(b.small, smallest(pkgs)), editable: editable(pkgs),
	}, err
}

// measure fills in all the figures that it can: one part's failure costs no other.
func (b bench) measure(ctx context.Context, f *figures) error {
	afresh := func(into *usage, args ...string) (err error) {
		*into, err = median(func() (usage, error) { return b.afresh(ctx, args...) })
		return err
	}
	errs := []error{afresh(&f.first, "./..."), afresh(&f.small, f.smallPackage), afresh(&f.everyModule), afresh(&f.withoutRetries, retriesOff...)}
	var errStd, errShare error
	f.std, errStd = b.afresh(ctx, "std")
	f.rulesShare, errShare = b.rulesShare(ctx)
	errs = append(errs, errStd, errShare, b.measureCached(ctx, f))
	if b.withVet {
		errs = append(errs, b.measureVet(ctx, &f.vet))
	}
	return errors.Join(errs...)
}

// measureVet runs go vet in one cache, which the first run fills with compiled
// code. Flags and the tool are part of the key of an analysis, so an idle flag
// makes it analyse everything again, as it must with another tool.
func (b bench) measureVet(ctx context.Context, v *vetFigures) (err error) {
	vet := func(flags ...string) (usage, error) { // with -json it exits 0 on findings, which tells them from a failure
		return b.timed(ctx, filepath.Join(b.scratch, "vet"), "go", slices.Concat([]string{"vet", "-json"}, flags, []string{"./..."})...)
	}
	if v.cold, err = vet(); err != nil {
		return err
	}
	if v.cached, err = median(func() (usage, error) { return vet() }); err != nil || !b.asVettool {
		return err
	}
	if v.compiled, err = vet("-printf.funcs=noSuchFunction"); err != nil {
		return err
	}
	v.asTool, err = vet("-vettool=" + b.ctrlvet)
	return err
}

// median repeats a run, and returns the middle value of each of its figures.
func median(run func() (usage, error)) (usage, error) {
	var walls, cpus []time.Duration
	var peaks []int64
	for range repeats {
		u, err := run()
		if err != nil {
			return usage{}, err
		}
		walls, cpus, peaks = append(walls, u.wall), append(cpus, u.cpu), append(peaks, u.peakBytes)
	}
	return usage{middle(walls), middle(cpus), middle(peaks)}, nil
}

func middle[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// afresh runs ctrlvet with empty caches.
func (b bench) afresh(ctx context.Context, args ...string) (usage, error) {
	caches, err := os.MkdirTemp(b.scratch, "caches")
	if err != nil {
		return usage{}, err
	}
	return b.timed(ctx, caches, b.ctrlvet, args...)
}

func (b bench) timed(ctx context.Context, caches, program string, args ...string) (usage, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), cacheEnv(caches)...)
	fmt.Fprintf(os.Stderr, "%s %s: ", filepath.Base(program), strings.Join(args, " "))

	start := time.Now()
	err := cmd.Run()
	u := usage{wall: time.Since(start)}
	fmt.Fprintf(os.Stderr, "%.1f s\n", u.wall.Seconds())
	// Real repositories have findings, and some have a package that does not load.
	checkedSome := cmd.ProcessState.ExitCode() == 1 || cmd.ProcessState.ExitCode() == 2 && stdout.Len() > 0
	if err != nil && (program != b.ctrlvet || !checkedSome) {
		return usage{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	u.cpu, u.peakBytes = cost.Of(cmd.ProcessState)
	return u, nil
}

func cacheEnv(caches string) []string {
	return []string{"GOCACHE=" + filepath.Join(caches, "go"), "GOCACHEPROG=", "CTRLVET_CACHE=" + filepath.Join(caches, "ctrlvet")}
}

// goOutput runs the go command in the module, untimed.
func (b bench) goOutput(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = b.dir, os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return output, nil
}

// A listed is a package as go list describes it.
type listed struct {
	ImportPath, Dir  string
	Match            []string // empty for a dependency or a test variant
	ForTest          string
	GoFiles, Imports []string
}

func (b bench) list(ctx context.Context) ([]listed, error) {
	output, err := b.goOutput(ctx, "list", "-e", "-deps", "-test", "-json=ImportPath,Dir,Match,ForTest,GoFiles,Imports", "./...")
	if err != nil {
		return nil, err
	}
	var pkgs []listed
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var pkg listed
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		pkgs = append(pkgs, pkg)
	}
	if !slices.ContainsFunc(pkgs, listed.isOwn) {
		return nil, errors.New("the module has no packages")
	}
	return pkgs, nil
}

// smallest returns the module's package with the least source, from among those
// that import client-go if any does: one with no dependencies would flatter ctrlvet.
func smallest(pkgs []listed) string {
	own := slices.DeleteFunc(slices.Clone(pkgs), func(p listed) bool { return !p.isOwn() })
	if slices.ContainsFunc(own, listed.usesClientGo) {
		own = slices.DeleteFunc(own, func(p listed) bool { return !p.usesClientGo() })
	}
	return slices.MinFunc(own, func(a, b listed) int { return cmp.Compare(a.size(), b.size()) }).ImportPath
}

func (p listed) isOwn() bool { return len(p.Match) > 0 && p.ForTest == "" }

func (p listed) usesClientGo() bool {
	return slices.ContainsFunc(p.Imports, func(path string) bool { return strings.HasPrefix(path, "k8s.io/client-go/") })
}

func (p listed) size() (size int64) {
	for _, name := range p.GoFiles {
		if info, err := os.Stat(filepath.Join(p.Dir, name)); err == nil {
			size += info.Size()
		}
	}
	return size
}
