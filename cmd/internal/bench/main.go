//go:build unix

// Command bench measures ctrlvet against stock go vet on one module, and prints
// each figure beside its target. Run it through "make bench DIR=<module>".
//
// It builds in temporary caches and leaves the user's own alone. The module is
// compiled once, which takes minutes and gigabytes for a large one.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"text/tabwriter"
)

func main() {
	var b bench
	flag.StringVar(&b.ctrlvet, "ctrlvet", "bin/ctrlvet", "the `binary` to measure")
	flag.StringVar(&b.dir, "dir", "", "the root `directory` of the module to measure on")
	flag.StringVar(&b.small, "small", "", "the small `package` (default: the smallest that imports client-go)")
	flag.Parse()
	if err := run(b); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(b bench) (err error) {
	if b.dir == "" {
		return errors.New("name a module: make bench DIR=<directory>")
	}
	if _, err := os.Stat(filepath.Join(b.dir, "go.mod")); err != nil {
		return fmt.Errorf("%s is not the root of a module: %w", b.dir, err)
	}
	if b.ctrlvet, err = filepath.Abs(b.ctrlvet); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "ctrlvet-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()

	// An interrupt must not leave the caches behind.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	f, err := b.measure(ctx)
	if err != nil {
		return err
	}
	return f.print(os.Stdout)
}

func (f figures) print(w io.Writer) error {
	fmt.Fprintf(w, "%d packages with dependencies and tests; %s, %d cores\n\n", f.packages, f.toolchain, runtime.NumCPU())
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	row := func(met bool, cells ...string) {
		verdict := "MISSED"
		if met {
			verdict = "met"
		}
		fmt.Fprintln(table, strings.Join(append(cells, verdict), "\t"))
	}
	against := func(a, b usage) string {
		return fmt.Sprintf("%.1f s against %.1f s", a.wall.Seconds(), b.wall.Seconds())
	}
	ratio := func(a, b usage) float64 { return a.wall.Seconds() / b.wall.Seconds() }

	speedup, gigabytes := ratio(f.coldVet, f.whole), float64(f.whole.peakBytes)/1e9
	asTool, part := ratio(f.vetTool, f.warmVet), ratio(f.small, f.whole)
	fmt.Fprintln(table, "Run\tMeasured\tFigure\tTarget\tResult")
	row(speedup >= 35, "ctrlvet against go vet, empty build cache", against(f.whole, f.coldVet), fmt.Sprintf("1/%.1f", speedup), "at most 1/35")
	row(gigabytes <= 1.2, "its peak memory", "largest process", fmt.Sprintf("%.2f GB", gigabytes), "at most 1.2 GB")
	row(f.rulesShare <= 0.15, "the rules' share of its CPU time", "CPU profile", fmt.Sprintf("%.1f%%", 100*f.rulesShare), "at most 15%")
	row(asTool <= 1, "go vet -vettool against go vet, all compiled", against(f.vetTool, f.warmVet), fmt.Sprintf("%.2f", asTool), "at most 1")
	row(part <= 0.5, "one small package against the whole", against(f.small, f.whole), fmt.Sprintf("%.2f", part), "at most 0.5")
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\nThe small package is %s. The command's times are medians of %d runs.\n", f.smallPackage, repeats)
	return err
}
