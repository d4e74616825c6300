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

// repeats is how often the command is timed. go vet takes too long to repeat.
const repeats = 3

type bench struct {
	ctrlvet, dir, small string
	withVet             bool
	scratch             string // holds the caches
}

type figures struct {
	toolchain    string
	packages     int
	smallPackage string

	// These runs start from empty caches.
	first, small, everyModule, withoutRetries, std usage
	rulesShare                                     float64
	// These follow a first run.
	unchanged, edited, slowestEdit usage
	editor                         editorFigures
	vet                            *vetFigures
}

type vetFigures struct{ cold, cached, compiled, asTool usage }

// A usage is what one run took.
type usage struct {
	wall      time.Duration
	cpu       time.Duration // with that of the processes it started
	peakBytes int64         // of its largest process
}

func (u usage) gigabytes() float64 { return float64(u.peakBytes) / 1e9 }

var retriesOff = []string{"-staleretry=false", "-lostupdate=false", "-unboundedretry=false", "-retryerror=false"}

func (b bench) measure(ctx context.Context) (f figures, err error) {
	// Listing also downloads the dependencies, so that no timed run does.
	pkgs, err := b.list(ctx)
	if err != nil {
		return f, err
	}
	f.packages, f.smallPackage = len(pkgs), cmp.Or(b.small, smallest(pkgs))
	toolchain, err := b.goOutput(ctx, "version")
	if err != nil {
		return f, err
	}
	f.toolchain = strings.TrimSpace(strings.TrimPrefix(string(toolchain), "go version"))

	for _, run := range []struct {
		into *usage
		args []string
	}{{&f.first, []string{"./..."}}, {&f.small, []string{f.smallPackage}}, {&f.everyModule, nil}, {&f.withoutRetries, retriesOff}} {
		if *run.into, err = median(func() (usage, error) { return b.afresh(ctx, run.args...) }); err != nil {
			return f, err
		}
	}
	if f.std, err = b.afresh(ctx, "std"); err != nil {
		return f, err
	}
	if f.rulesShare, err = b.rulesShare(ctx); err != nil {
		return f, err
	}
	if err := b.measureCached(ctx, pkgs, &f); err != nil || !b.withVet {
		return f, err
	}
	f.vet, err = b.measureVet(ctx)
	return f, err
}

// measureVet runs go vet in one cache, which the first run fills with compiled
// code. Flags and the tool are part of the key of an analysis, so an idle flag
// makes it analyse everything again, as it must with another tool.
func (b bench) measureVet(ctx context.Context) (*vetFigures, error) {
	v := new(vetFigures)
	for _, run := range []struct {
		into *usage
		flag string
	}{{&v.cold, "-json"}, {&v.cached, "-json"}, {&v.compiled, "-printf.funcs=noSuchFunction"}, {&v.asTool, "-vettool=" + b.ctrlvet}} {
		var err error
		// With -json it exits 0 on findings, which tells them from a failure.
		if *run.into, err = b.timed(ctx, filepath.Join(b.scratch, "vet"), "go", "vet", "-json", run.flag, "./..."); err != nil {
			return nil, err
		}
	}
	return v, nil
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
		return u, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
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
	if len(pkgs) == 0 {
		return nil, errors.New("the module has no packages")
	}
	return pkgs, nil
}

// smallest returns the module's package with the least source, from among those
// that import client-go if any does: one with no dependencies would flatter ctrlvet.
func smallest(pkgs []listed) string {
	own := slices.DeleteFunc(slices.Clone(pkgs), func(p listed) bool { return len(p.Match) == 0 || p.ForTest != "" })
	if slices.ContainsFunc(own, listed.usesClientGo) {
		own = slices.DeleteFunc(own, func(p listed) bool { return !p.usesClientGo() })
	}
	return slices.MinFunc(own, func(a, b listed) int { return cmp.Compare(a.size(), b.size()) }).ImportPath
}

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
