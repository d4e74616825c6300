//go:build unix

// Command bench measures ctrlvet on one repository, alone and against stock go
// vet, and prints each figure beside its target. Run it through "make bench DIR=<module>".
//
// It works in temporary caches and on a copy, and leaves the user's own alone.
// For go vet the module is compiled once, which takes minutes and gigabytes.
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
	"syscall"
	"text/tabwriter"
	"time"
)

func main() {
	var b bench
	flag.StringVar(&b.ctrlvet, "ctrlvet", "bin/ctrlvet", "the `binary` to measure")
	flag.StringVar(&b.dir, "dir", "", "the root `directory` of the module to measure on")
	flag.StringVar(&b.small, "small", "", "the small `package` (default: the smallest that imports client-go)")
	flag.BoolVar(&b.withVet, "vet", true, "also measure go vet, which takes most of the time")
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
	t := table{tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)}
	fmt.Fprintln(t, "Run\tMeasured\tFigure\tTarget\tResult")
	if v := f.vet; v != nil {
		t.times("ctrlvet ./... against go vet, empty caches", f.first.wall, v.cold.wall, 1.0/50)
		t.times("nothing changed, against a cached go vet", f.unchanged.wall, v.cached.wall, 1.0/2)
		t.times("go vet -vettool against go vet, all compiled", v.asTool.wall, v.compiled.wall, 1)
	}
	t.memory("peak memory of ctrlvet ./...", f.first, 0.7)
	t.times("one function body edited, against the first run", f.edited.wall, f.first.wall, 1.0/3)
	t.times("a save in the editor, against the first run", f.editor.latency, f.first.wall, 1.0/4)
	t.row("growth of the language server's memory", fmt.Sprintf("%.0f MB after %d saves, %.0f MB after %d", f.editor.lateMB, saves, f.editor.earlyMB, earlySaves), "%.0f%%", 100*(f.editor.lateMB/f.editor.earlyMB-1), 25)
	t.times("one small package against the whole", f.small.wall, f.first.wall, 1.0/2)
	t.row("the rules' share of the CPU time", "CPU profile", "%.1f%%", 100*f.rulesShare, 15)
	t.memory("peak memory with every module", f.everyModule, 1.5)
	with, without := f.everyModule, f.withoutRetries
	t.row("CPU time that the retry rules add", against(with.cpu, without.cpu), "%.0f%%", 100*(with.cpu.Seconds()/without.cpu.Seconds()-1), 25)
	t.row("memory that the retry rules add", fmt.Sprintf("%.2f GB against %.2f GB", with.gigabytes(), without.gigabytes()), "%.0f%%", 100*(with.gigabytes()/without.gigabytes()-1), 25)
	t.row("ctrlvet std", "wall time", "%.1f s", f.std.wall.Seconds(), 30)
	t.memory("peak memory of ctrlvet std", f.std, 1.5)
	if err := t.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\nThe small package is %s. With nothing changed, a run took %.1f s; after the slowest of %d edits, %.1f s.\nThe command's figures are medians of %d runs, except for the edits and std.\n",
		f.smallPackage, f.unchanged.wall.Seconds(), edits, f.slowestEdit.wall.Seconds(), repeats)
	return err
}

type table struct{ *tabwriter.Writer }

func (t table) row(run, measured, format string, figure, most float64) {
	verdict := "MISSED"
	if figure <= most {
		verdict = "met"
	}
	fmt.Fprintf(t, "%s\t%s\t"+format+"\tat most "+format+"\t%s\n", run, measured, figure, most, verdict)
}

func (t table) times(run string, a, b time.Duration, most float64) {
	t.row(run, against(a, b), "%.3f", a.Seconds()/b.Seconds(), most)
}

func (t table) memory(run string, u usage, most float64) {
	t.row(run, "largest process", "%.2f GB", u.gigabytes(), most)
}

func against(a, b time.Duration) string {
	return fmt.Sprintf("%.1f s against %.1f s", a.Seconds(), b.Seconds())
}
