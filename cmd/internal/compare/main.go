//go:build unix

// Command compare runs two ctrlvet binaries in each directory that it is given,
// and prints the findings and fixes that were gained and lost, with what each
// run took:
//
//	go run ./cmd/internal/compare [-args "./pkg/..."] OLD NEW DIR...
//
// OLD may instead be a directory of saved JSON reports, each named after its
// DIR, as in karmada.json. The exit status is 1 if a finding or a fix was lost,
// and 2 if a run was not complete.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/internal/cost"
)

func main() {
	args := flag.String("args", "./...", "the flags and packages to give to both binaries")
	flag.Parse()
	if flag.NArg() < 3 {
		fmt.Fprintln(os.Stderr, `usage: compare [-args "FLAGS PACKAGES"] OLD NEW DIR...`)
		os.Exit(2)
	}
	status := 0
	for _, dir := range flag.Args()[2:] {
		lost, err := compare(os.Stdout, flag.Arg(0), flag.Arg(1), dir, strings.Fields(*args))
		if err != nil {
			fmt.Fprintln(os.Stderr, "compare:", err)
			status = 2
		} else if lost {
			status = max(status, 1)
		}
	}
	os.Exit(status)
}

func compare(w io.Writer, oldBinary, newBinary, dir string, args []string) (lost bool, err error) {
	before, oldErr := run(oldBinary, dir, args)
	after, newErr := run(newBinary, dir, args)
	fmt.Fprintf(w, "== %s\nold: %v\nnew: %v\n", dir, before, after)
	if before.Findings != nil && after.Findings != nil {
		for _, d := range differences(before.Findings, after.Findings) {
			fmt.Fprintln(w, d)
			lost = lost || d.kind == lostFinding || d.kind == lostFix
		}
	}
	return lost, errors.Join(oldErr, newErr)
}

// An outcome is what one run found and took.
type outcome struct {
	// Findings is nil if there was no report.
	Findings []finding
	took     string
}

func (o outcome) String() string {
	tiers := map[tier]int{}
	for _, f := range o.Findings {
		tiers[f.tier()]++
	}
	return fmt.Sprintf("%d findings, %d safe and %d unsafe fixes; %s", len(o.Findings), tiers[safe], tiers[unsafe], o.took)
}

// run returns the findings of an incomplete run too, with the error.
func run(binary, dir string, args []string) (outcome, error) {
	if info, err := os.Stat(binary); err == nil && info.IsDir() {
		return saved(binary, dir)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(binary, append([]string{"-C", dir, "-format=json"}, args...)...)
	cmd.Stderr, cmd.Env = &stderr, append(cmd.Environ(), "CTRLVET_CACHE=off")
	report, err := cmd.Output()
	if cmd.ProcessState == nil {
		return outcome{took: "did not start"}, err
	}
	cpu, peak := cost.Of(cmd.ProcessState)
	o := outcome{took: fmt.Sprintf("%.1f CPU-seconds, %d MB", cpu.Seconds(), peak/1e6)}
	decodeErr := json.Unmarshal(report, &o)
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		return o, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return o, decodeErr
}

func saved(reports, dir string) (outcome, error) {
	name := filepath.Join(reports, filepath.Base(dir)+".json")
	o := outcome{took: "read from " + name}
	report, err := os.ReadFile(name)
	if err != nil {
		return o, err
	}
	if err := json.Unmarshal(report, &o); err != nil {
		return o, fmt.Errorf("%s: %w", name, err)
	}
	return o, nil
}
