package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector has the garbage collector run seldom while the heap is small,
// and more often as it grows. By default it does the opposite of what a short
// run needs: many collections at first, and twice the live memory at the peak.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		repace()
	}
}

func repace() {
	const (
		least   = 4 << 20   // the runtime counts a smaller heap as this
		start   = 160 << 20 // the goal of the first collection
		plateau = 560 << 20 // the goal for as long as that leaves room
	)
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), least)
	goal := max(min(start+3*live, plateau), live+live*2/5)
	debug.SetGCPercent(int(100 * (goal - live) / live))
	// The cleanup runs some time after the next collection. Until then the
	// percentage applies to a live heap that may have grown, so a limit backs it.
	debug.SetMemoryLimit(int64(max(goal, plateau) * 5 / 4))
	runtime.AddCleanup(new(*byte), func(struct{}) { repace() }, struct{}{})
}
