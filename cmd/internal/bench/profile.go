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
	run, err := b.afresh(ctx, "-cpuprofile", profile, "./...")
	if err != nil {
		return 0, err
	}
	traces, err := b.goOutput(ctx, "tool", "pprof", "-traces", "-unit=ms", profile)
	if err != nil {
		return 0, err
	}
	rules, err := timeOfRules(string(traces))
	return rules.Seconds() / run.cpu.Seconds(), err
}

// timeOfRules reads the output of "pprof -traces" and returns the time spent in
// or below the rules. The collector's own threads work for loader and rules
// alike, so each is charged its part of them.
func timeOfRules(traces string) (time.Duration, error) {
	var rules, collector, all time.Duration
	for _, stack := range strings.Split(traces, "-----------+")[1:] {
		// A stack is the rest of the dividing line, a time, and functions.
		fields := strings.Fields(stack)
		if len(fields) < 2 {
			continue
		}
		spent, err := time.ParseDuration(fields[1])
		if err != nil {
			return 0, fmt.Errorf("reading the profile: %w", err)
		}
		all += spent
		switch {
		case strings.Contains(stack, rulesPrefix):
			rules += spent
		case strings.Contains(stack, "runtime.gcBgMarkWorker"):
			collector += spent
		}
	}
	if all == collector {
		return 0, errors.New("the run was too short to profile")
	}
	return time.Duration(float64(rules) * float64(all) / float64(all-collector)), nil
}
