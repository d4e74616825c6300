// Package command is ctrlvet as a command of its own.
package command

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
)

// The exit codes.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// Main runs the command and returns its exit code. The version may be empty.
func Main(args []string, stdout, stderr io.Writer, version string) int {
	code, err := dispatch(args, stdout, stderr, orBuildVersion(version))
	if errors.Is(err, flag.ErrHelp) {
		code = exitClean
		_, err = io.WriteString(stdout, usage)
	}
	if err != nil {
		output.Note(stderr, "%v", err)
		return exitFailure
	}
	return code
}

func dispatch(args []string, stdout, stderr io.Writer, version string) (int, error) {
	o, err := parseFlags(args)
	if err != nil {
		return exitFailure, err
	}
	switch {
	case o.version || slices.Equal(o.patterns, []string{"version"}):
		_, err := fmt.Fprintf(stdout, "ctrlvet %s (%s)\n", version, runtime.Version())
		return exitClean, err
	case o.patterns == nil:
	case o.patterns[0] == "lsp":
		return exitClean, serve(o, stdout, version)
	case o.patterns[0] == "help" && len(o.patterns) == 1:
		return exitClean, flag.ErrHelp
	case o.patterns[0] == "explain" || o.patterns[0] == "help":
		return exitClean, explain(stdout, o.patterns[1:])
	}
	if o.cpuProfile != "" {
		stop, err := startProfile(o.cpuProfile)
		if err != nil {
			return exitFailure, err
		}
		defer stop()
	}
	r := &run{options: o, stdout: stdout, stderr: stderr, version: version, cache: cache.Open()}
	return r.execute()
}

func orBuildVersion(version string) string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		version = info.Main.Version
	}
	if version == "" || version == "(devel)" {
		return "devel"
	}
	return version
}

func startProfile(name string) (stop func(), err error) {
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Close() // a damaged profile shows when it is read
	}, pprof.StartCPUProfile(file)
}
