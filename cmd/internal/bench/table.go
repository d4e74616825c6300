//go:build unix

package main

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"text/tabwriter"
	"time"
)

func (f *figures) print(w io.Writer) error {
	fmt.Fprintf(w, "%d packages with dependencies and tests; %s, %d cores\n\n", f.packages, f.toolchain, runtime.NumCPU())
	t := table{tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)}
	fmt.Fprintln(t, "Run\tMeasured\tFigure\tTarget\tResult")
	t.times("ctrlvet ./... against go vet, empty caches", f.first.wall, f.vet.cold.wall, 1.0/50)
	t.row("peak memory of ctrlvet ./...", memories(f.first, f.vet.cold), "%.2f GB", ratio(f.first.peakBytes, 1e9), 0.7)
	t.times("nothing changed, against a cached go vet", f.unchanged.wall, f.vet.cached.wall, 1.0/2)
	t.times("one function body edited, against the first run", f.edited.wall, f.first.wall, 1.0/3)
	t.times("a save in the editor, against the first run", f.editor.latency, f.first.wall, 1.0/4)
	t.growth("growth of the language server's memory", fmt.Sprintf("%.0f MB after %d saves, %.0f MB after %d", f.editor.lateMB, saves, f.editor.earlyMB, earlySaves), ratio(f.editor.lateMB, f.editor.earlyMB))
	with, without := f.everyModule, f.withoutRetries
	t.row("peak memory with every module", "largest process", "%.2f GB", ratio(with.peakBytes, 1e9), 1.5)
	t.growth("CPU time that the retry rules add", against(with.cpu, without.cpu), ratio(with.cpu, without.cpu))
	t.growth("memory that the retry rules add", memories(with, without), ratio(with.peakBytes, without.peakBytes))
	t.row("ctrlvet std", fmt.Sprintf("%.1f s of CPU time", f.std.cpu.Seconds()), "%.1f s", ratio(f.std.wall, time.Second), 30)
	t.row("peak memory of ctrlvet std", "largest process", "%.2f GB", ratio(f.std.peakBytes, 1e9), 1.5)
	t.times("one small package against the whole", f.small.wall, f.first.wall, 1.0/2)
	t.row("the rules' share of the CPU time", "CPU profile", "%.1f%%", 100*ratio(f.rulesShare, 1), 15)
	t.times("go vet -vettool against go vet, all compiled", f.vet.asTool.wall, f.vet.compiled.wall, 1)
	if err := t.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, `
The first run took %.1f s of CPU time. The small package is %s.
The slowest of %d edits took %.1f s. Of %d saves, nine in ten took at most %.1f s, and the slowest %.1f s.
The other figures are medians of %d runs, except for std and go vet's first run.
`, f.first.cpu.Seconds(), f.smallPackage, edits, f.slowestEdit.wall.Seconds(), saves, f.editor.slow.Seconds(), f.editor.slowest.Seconds(), repeats)
	return err
}

// ratio returns NaN if either figure is missing.
func ratio[T ~int64 | ~float64](a, b T) float64 {
	if a == 0 || b == 0 {
		return math.NaN()
	}
	return float64(a) / float64(b)
}

type table struct{ *tabwriter.Writer }

func (t table) row(run, measured, format string, figure, most float64) {
	shown, verdict := fmt.Sprintf(format, figure), "MISSED"
	switch {
	case math.IsNaN(figure):
		shown, verdict = "", "not measured"
	case figure <= most:
		verdict = "met"
	}
	fmt.Fprintf(t, "%s\t%s\t%s\tat most "+format+"\t%s\n", run, measured, shown, most, verdict)
}

func (t table) times(run string, a, b time.Duration, most float64) {
	t.row(run, against(a, b), "%.4f", ratio(a, b), most)
}

func (t table) growth(run, measured string, factor float64) {
	t.row(run, measured, "%.0f%%", 100*(factor-1), 25)
}

func against(a, b time.Duration) string {
	return fmt.Sprintf("%.2f s against %.2f s", a.Seconds(), b.Seconds())
}

func memories(a, b usage) string {
	return fmt.Sprintf("%d MB against %d MB", a.peakBytes/1e6, b.peakBytes/1e6)
}
