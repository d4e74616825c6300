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
	scratch             string // holds the build caches
}

type figures struct {
	toolchain    string
	packages     int
	smallPackage string

	whole, small              usage // the command
	rulesShare                float64
	coldVet, warmVet, vetTool usage
}

// A usage is what one run took.
type usage struct {
	wall      time.Duration
	cpu       time.Duration // with that of the processes it started
	peakBytes int64         // of its largest process
}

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

	if f.whole, err = b.median(ctx, "./..."); err != nil {
		return f, err
	}
	if f.small, err = b.median(ctx, f.smallPackage); err != nil {
		return f, err
	}
	if f.rulesShare, err = b.rulesShare(ctx); err != nil {
		return f, err
	}

	// The three runs of go vet share a cache, which the first fills with compiled
	// code. Flags and the tool are part of the key of an analysis, so an idle flag
	// makes the second analyse everything again, as the third must.
	cache := filepath.Join(b.scratch, "vet")
	if f.coldVet, err = b.vet(ctx, cache); err != nil {
		return f, err
	}
	if f.warmVet, err = b.vet(ctx, cache, "-printf.funcs=noSuchFunction"); err != nil {
		return f, err
	}
	f.vetTool, err = b.vet(ctx, cache, "-vettool="+b.ctrlvet)
	return f, err
}

// median returns the middle wall time of the command, and its highest peak.
func (b bench) median(ctx context.Context, pattern string) (usage, error) {
	var walls []time.Duration
	var peak int64
	for range repeats {
		u, err := b.command(ctx, pattern)
		if err != nil {
			return usage{}, err
		}
		walls, peak = append(walls, u.wall), max(peak, u.peakBytes)
	}
	slices.Sort(walls)
	return usage{wall: walls[repeats/2], peakBytes: peak}, nil
}

// command runs ctrlvet with an empty build cache. Exit 1 means findings.
func (b bench) command(ctx context.Context, args ...string) (usage, error) {
	cache, err := os.MkdirTemp(b.scratch, "cache")
	if err != nil {
		return usage{}, err
	}
	return b.timed(ctx, cache, []int{0, 1}, b.ctrlvet, args...)
}

// vet runs go vet. With -json it exits 0 on findings, which tells them from a failure.
func (b bench) vet(ctx context.Context, cache string, flags ...string) (usage, error) {
	return b.timed(ctx, cache, []int{0}, "go", slices.Concat([]string{"vet", "-json"}, flags, []string{"./..."})...)
}

func (b bench) timed(ctx context.Context, cache string, goodExits []int, program string, args ...string) (usage, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = b.dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOCACHE="+cache, "GOCACHEPROG=")
	fmt.Fprintf(os.Stderr, "%s %s: ", filepath.Base(program), strings.Join(args, " "))

	start := time.Now()
	err := cmd.Run()
	u := usage{wall: time.Since(start)}
	fmt.Fprintf(os.Stderr, "%.1f s\n", u.wall.Seconds())
	if !slices.Contains(goodExits, cmd.ProcessState.ExitCode()) {
		return u, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	u.cpu, u.peakBytes = cost.Of(cmd.ProcessState)
	return u, nil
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
	output, err := b.goOutput(ctx, "list", "-deps", "-test", "-json=ImportPath,Dir,Match,ForTest,GoFiles,Imports", "./...")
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
