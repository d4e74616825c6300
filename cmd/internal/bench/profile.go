//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// rulesPrefix begins the name of every function of the rules and their models.
const rulesPrefix = "github.com/ctrlvet/ctrlvet/analyzers/"

// rulesShare profiles one more run of the command.
func (b bench) rulesShare(ctx context.Context) (float64, error) {
	profile := filepath.Join(b.scratch, "cpu.pprof")
	if _, err := b.command(ctx, "-cpuprofile", profile, "./..."); err != nil {
		return 0, err
	}
	traces, err := b.goOutput(ctx, "tool", "pprof", "-traces", "-unit=ms", profile)
	if err != nil {
		return 0, err
	}
	return shareOfRules(string(traces))
}

// shareOfRules reads the output of "pprof -traces" and returns the part of the
// time spent in or below the rules. The collector's own threads work for loader
// and rules alike, so they count for neither.
func shareOfRules(traces string) (float64, error) {
	var rules, all time.Duration
	for _, stack := range strings.Split(traces, "-----------+")[1:] {
		// A stack is the rest of the dividing line, a time, and functions.
		fields := strings.Fields(stack)
		if len(fields) < 2 || strings.Contains(stack, "runtime.gcBgMarkWorker") {
			continue
		}
		spent, err := time.ParseDuration(fields[1])
		if err != nil {
			return 0, fmt.Errorf("reading the profile: %w", err)
		}
		all += spent
		if strings.Contains(stack, rulesPrefix) {
			rules += spent
		}
	}
	if all == 0 {
		return 0, errors.New("the run was too short to profile")
	}
	return float64(rules) / float64(all), nil
}
