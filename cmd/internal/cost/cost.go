//go:build unix

// Package cost tells what a program's run took.
package cost

import (
	"os"
	"runtime"
	"syscall"
	"time"
)

// Of returns the CPU time of a process with those that it started, and the
// peak memory of the largest of them.
func Of(state *os.ProcessState) (cpu time.Duration, peakBytes int64) {
	peakBytes = int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // int32 on some systems
	if runtime.GOOS != "darwin" {
		peakBytes *= 1024
	}
	return state.UserTime() + state.SystemTime(), peakBytes
}
